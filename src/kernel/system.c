#define _DEFAULT_SOURCE
#include "system.h"

#include <stdint.h>
#include <stdlib.h>

/* Left to the system, a thread's stack may be as small as 128 kB. */
enum { STACK_BYTES = 2 << 20 };

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <process.h>
#include <windows.h>

void *map_pages(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void unmap_pages(void *start, size_t size) { (void)size, VirtualFree(start, 0, MEM_RELEASE); }

void ask_for_huge_pages(void *start, size_t size) { (void)start, (void)size; }

void *allocate_aligned(size_t size) { return _aligned_malloc(size, CACHE_LINE); }

void free_aligned(void *start) { _aligned_free(start); }

static SRWLOCK lock = SRWLOCK_INIT;

void take_lock(void) { AcquireSRWLockExclusive(&lock); }

void release_lock(void) { ReleaseSRWLockExclusive(&lock); }

struct Thread {
    void (*run)(void *);
    void *context;
    HANDLE handle;
};

static unsigned __stdcall run_thread(void *context) {
    Thread *thread = context;
    thread->run(thread->context);
    return 0;
}

Thread *start_thread(void (*run)(void *), void *context) {
    Thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    *thread = (Thread){.run = run, .context = context};
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle) return thread;
    free(thread);
    return NULL;
}

bool join_thread(Thread *thread, unsigned milliseconds) {
    if (WaitForSingleObject(thread->handle, milliseconds) != WAIT_OBJECT_0) return false;
    CloseHandle(thread->handle);
    free(thread);
    return true;
}

#else

#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void *map_pages(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void unmap_pages(void *start, size_t size) { munmap(start, size); }

void ask_for_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size < HUGE_PAGE) return;
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)((uintptr_t)start - into_page), size + into_page, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}

void *allocate_aligned(size_t size) {
    void *start;
    return posix_memalign(&start, CACHE_LINE, size) ? NULL : start;
}

void free_aligned(void *start) { free(start); }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void take_lock(void) { pthread_mutex_lock(&lock); }

void release_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

/* POSIX has no join that gives up, so a thread tells when it has ended. */
struct Thread {
    void (*run)(void *);
    void *context;
    pthread_t handle;
    pthread_mutex_t lock;
    pthread_cond_t ending;
    bool has_ended;
};

static void *run_thread(void *context) {
    Thread *thread = context;
    thread->run(thread->context);
    pthread_mutex_lock(&thread->lock);
    thread->has_ended = true;
    pthread_cond_signal(&thread->ending);
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

static void free_thread(Thread *thread) {
    pthread_cond_destroy(&thread->ending);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}

Thread *start_thread(void (*run)(void *), void *context) {
    Thread *thread = malloc(sizeof *thread);
    if (!thread) return NULL;
    *thread = (Thread){.run = run,
                       .context = context,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .ending = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
        pthread_attr_destroy(&attributes);
        if (started) return thread;
    }
    free_thread(thread);
    return NULL;
}

bool join_thread(Thread *thread, unsigned milliseconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t nanoseconds = until.tv_nsec + (int64_t)milliseconds * 1000000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_mutex_lock(&thread->lock);
    if (!thread->has_ended) pthread_cond_timedwait(&thread->ending, &thread->lock, &until);
    bool has_ended = thread->has_ended;
    pthread_mutex_unlock(&thread->lock);
    if (!has_ended) return false;
    pthread_join(thread->handle, NULL);
    free_thread(thread);
    return true;
}

#endif
