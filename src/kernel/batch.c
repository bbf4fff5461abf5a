#include "batch.h"

#include <stdlib.h>

#include "system.h"

enum { SHARE_LENGTH = 32 << 10, MAX_THREADS = 256, PATIENCE_MILLISECONDS = 50 };

/* Consecutive parts that one worker encodes, and where their ids lie in its buffer. */
typedef struct {
    size_t first, end;
    const Encoder *encoder;
    size_t first_id;
} Share;

typedef struct {
    Batch *batch;
    Share *shares;
    size_t share_count, next_share;
    bool failed;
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

static void work(Job *job, Encoder *encoder) {
    size_t next;
    while (!has_failed(job) &&
           (next = __atomic_fetch_add(&job->next_share, 1, __ATOMIC_RELAXED)) < job->share_count) {
        Share *share = &job->shares[next];
        share->encoder = encoder;
        share->first_id = id_count(&encoder->ids);
        for (size_t at = share->first; at < share->end; at++) {
            if (!encode_part(encoder, job->batch->parts[at])) {
                fail(job);
                return;
            }
            job->batch->ends[at] = (int64_t)id_count(&encoder->ids);
        }
    }
    put_cache_down(encoder);
}

static void work_on_thread(void *context) {
    Worker *worker = context;
    work(worker->job, worker->encoder);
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

static bool gather(Job *job, const Worker *workers, size_t count) {
    Batch *batch = job->batch;
    size_t size = sizeof(uint32_t);
    for (size_t at = 0; at < count; at++) size += workers[at].encoder->ids.size;
    if (!buffer_reserve(&batch->ids, size)) return false;
    for (const Share *share = job->shares; share < job->shares + job->share_count; share++) {
        size_t start = share->first_id * sizeof(uint32_t);
        size = (size_t)batch->ends[share->end - 1] * sizeof(uint32_t) - start;
        int64_t shift = (int64_t)id_count(&batch->ids) - (int64_t)share->first_id;
        for (size_t at = share->first; at < share->end; at++) batch->ends[at] += shift;
        assert(start + size <= share->encoder->ids.size);
        memcpy(batch->ids.bytes + batch->ids.size, share->encoder->ids.bytes + start, size);
        batch->ids.size += size;
    }
    return true;
}

static bool start_worker(Job *job, Worker *worker, size_t workers, bool on_this_thread) {
    Encoder *encoder = malloc(sizeof *encoder);
    if (!encoder) return false;
    memset(encoder, 0, offsetof(Encoder, lattice));
    encoder->model = job->batch->model;
    encoder->keeper = job->batch->keeper;
    encoder->cache = take_cache(encoder->keeper, NULL, job->batch->length);
    encoder->should_stop = on_this_thread ? has_failed_or_is_interrupted : has_failed;
    encoder->context = job;
    *worker = (Worker){.job = job, .encoder = encoder};
    /* A guess of an id for three characters, which spares most of the growing. */
    bool started =
        buffer_reserve(&encoder->ids, job->batch->length / workers / 3 * sizeof(uint32_t) + 1);
    if (started && !on_this_thread)
        started = (worker->thread = start_thread(work_on_thread, worker)) != NULL;
    if (!started) encoder_free(encoder);
    return started;
}

bool encode_batch(Batch *batch) {
    Job job = {.batch = batch};
    if (!(job.shares = calloc(batch->length / SHARE_LENGTH + 1, sizeof(Share)))) return false;
    cut_into_shares(&job);

    Worker workers[MAX_THREADS];
    size_t wanted = MIN(MIN(batch->threads, MAX_THREADS), job.share_count), count = 0;
    wanted += wanted == 0;
    while (count < wanted && start_worker(&job, &workers[count], wanted, count == 0)) count++;
    if (count) work(&job, workers[0].encoder);
    for (size_t at = 1; at < count; at++) wait_for(&workers[at]);

    bool done = count && !job.failed;
    if (done && count == 1) {
        batch->ids = workers[0].encoder->ids;
        workers[0].encoder->ids = (Buffer){0};
    } else if (done) {
        done = gather(&job, workers, count);
    }
    for (size_t at = 0; at < count; at++) encoder_free(workers[at].encoder);
    free(job.shares);
    return done;
}
