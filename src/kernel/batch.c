#include "batch.h"

#include <stdlib.h>

#include "system.h"

enum { SHARE_LENGTH = 32 << 10, MAX_THREADS = 256, PATIENCE_MILLISECONDS = 50 };
enum { MOST_SPARES = 64, LARGEST_SPARE = 1 << 20 };

/* Consecutive parts that one worker encodes. Their ids wait here until it is their turn. */
typedef struct {
    size_t first, end;
    Buffer ids;
    bool is_done;
} Share;

typedef struct {
    Batch *batch;
    Share *shares;
    size_t share_count, next_share, gathered;
    bool is_shared, failed;
    Buffer spares[MOST_SPARES]; /* emptied, and under the lock: fresh pages are slow to come by */
    size_t spare_count;
} Job;

typedef struct {
    Job *job;
    Encoder *encoder;
    Thread *thread;
} Worker;

static bool has_failed(void *job) {
    return __atomic_load_n(&((Job *)job)->failed, __ATOMIC_RELAXED);
}

static void fail(Job *job) { __atomic_store_n(&job->failed, true, __ATOMIC_RELAXED); }

static bool has_failed_or_is_interrupted(void *context) {
    Job *job = context;
    if (!has_failed(job) && job->batch->is_interrupted(job->batch->context)) fail(job);
    return has_failed(job);
}

static void hand_in(Job *job, Share *share, Encoder *encoder) {
    share->ids = encoder->ids;
    __atomic_store_n(&share->is_done, true, __ATOMIC_RELEASE);
    take_lock();
    encoder->ids = job->spare_count ? job->spares[--job->spare_count] : (Buffer){0};
    release_lock();
}

static void put_by(Job *job, Buffer *buffer) {
    take_lock();
    bool is_kept = job->spare_count < MOST_SPARES && buffer->capacity <= LARGEST_SPARE;
    if (is_kept) job->spares[job->spare_count++] = (Buffer){buffer->bytes, 0, buffer->capacity};
    release_lock();
    if (!is_kept) buffer_free(buffer);
    *buffer = (Buffer){0};
}

/* The calling thread does this between its own shares, so that little is left for the end. */
static void gather(Job *job) {
    Batch *batch = job->batch;
    for (; job->gathered < job->share_count; job->gathered++) {
        Share *share = &job->shares[job->gathered];
        if (!__atomic_load_n(&share->is_done, __ATOMIC_ACQUIRE)) return;
        if (!buffer_reserve(&batch->ids, share->ids.size)) {
            fail(job);
            return;
        }
        for (size_t at = share->first; at < share->end; at++)
            batch->ends[at] += (int64_t)id_count(&batch->ids);
        memcpy(batch->ids.bytes + batch->ids.size, share->ids.bytes, share->ids.size);
        batch->ids.size += share->ids.size;
        put_by(job, &share->ids);
    }
}

static bool encode_share(const Batch *batch, const Share *share, Encoder *encoder) {
    for (size_t at = share->first; at < share->end; at++) {
        if (!encode_part(encoder, batch->parts[at])) return false;
        batch->ends[at] = (int64_t)id_count(&encoder->ids);
    }
    return true;
}

static void work(Job *job, Encoder *encoder, bool gathers) {
    size_t next;
    while (!has_failed(job) &&
           (next = __atomic_fetch_add(&job->next_share, 1, __ATOMIC_RELAXED)) < job->share_count) {
        if (!encode_share(job->batch, &job->shares[next], encoder)) {
            fail(job);
        } else if (job->is_shared) {
            hand_in(job, &job->shares[next], encoder);
            if (gathers) gather(job);
        }
    }
    release_cache(&encoder->hold);
}

static void work_on_thread(void *context) {
    Worker *worker = context;
    work(worker->job, worker->encoder, false);
}

/* The thread may be deep in one long text, and Ctrl-C must still end the batch. */
static void wait_for(const Worker *worker) {
    while (!join_thread(worker->thread, PATIENCE_MILLISECONDS))
        has_failed_or_is_interrupted(worker->job);
}

static size_t text_length(Part part) { return part.encoding == ONE_ID ? 0 : part.length; }

static void cut_into_shares(Job *job) {
    const Batch *batch = job->batch;
    for (size_t at = 0; at < batch->count;) {
        size_t first = at, length = 0;
        while (at < batch->count && length < SHARE_LENGTH)
            length += text_length(batch->parts[at++]);
        assert(job->share_count <= batch->length / SHARE_LENGTH);
        job->shares[job->share_count++] = (Share){.first = first, .end = at};
    }
}

static bool start_worker(Job *job, Worker *worker, bool on_this_thread) {
    Encoder *encoder = malloc(sizeof *encoder);
    if (!encoder) return false;
    memset(encoder, 0, offsetof(Encoder, lattice));
    encoder->model = job->batch->model;
    encoder->keeper = job->batch->keeper;
    take_cache(encoder->keeper, &encoder->hold, job->batch->length);
    encoder->should_stop = on_this_thread ? has_failed_or_is_interrupted : has_failed;
    encoder->context = job;
    *worker = (Worker){.job = job, .encoder = encoder};
    if (on_this_thread || (worker->thread = start_thread(work_on_thread, worker))) return true;
    encoder_free(encoder);
    return false;
}

static void swap(Buffer *one, Buffer *other) {
    Buffer first = *one;
    *one = *other;
    *other = first;
}

static bool run(Job *job) {
    Batch *batch = job->batch;
    Worker workers[MAX_THREADS];
    size_t wanted = MAX(MIN(MIN(batch->threads, MAX_THREADS), job->share_count), 1), count = 0;
    job->is_shared = wanted > 1;
    while (count < wanted && start_worker(job, &workers[count], count == 0)) count++;
    if (!count) return false;
    /* A lone worker writes straight to the batch. */
    if (!job->is_shared) swap(&batch->ids, &workers[0].encoder->ids);
    work(job, workers[0].encoder, true);
    if (!job->is_shared) swap(&batch->ids, &workers[0].encoder->ids);
    for (size_t at = 1; at < count; at++) wait_for(&workers[at]);
    if (!job->failed) gather(job);
    for (size_t at = 0; at < count; at++) encoder_free(workers[at].encoder);
    return !job->failed;
}

bool encode_batch(Batch *batch) {
    Job job = {.batch = batch};
    if (!(job.shares = calloc(batch->length / SHARE_LENGTH + 1, sizeof(Share)))) return false;
    cut_into_shares(&job);
    /* A guess of an id for three characters, which spares most of the growing. */
    bool done = buffer_reserve(&batch->ids, batch->length / 3 * sizeof(uint32_t) + 1) && run(&job);
    if (!done) buffer_free(&batch->ids);
    for (size_t at = job.gathered; at < job.share_count; at++) buffer_free(&job.shares[at].ids);
    for (size_t at = 0; at < job.spare_count; at++) buffer_free(&job.spares[at]);
    free(job.shares);
    return done;
}
