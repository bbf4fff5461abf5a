/* All that differs between Windows and POSIX systems: memory and threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Zeroed pages, which take memory only once they are used, or NULL. */
void *map_pages(size_t size);
void unmap_pages(void *start, size_t size);
/* Huge pages spare most page faults and TLB misses. Only Linux gives them for the asking. */
void ask_for_huge_pages(void *start, size_t size);

/* Aligned to a cache line, or NULL. */
void *allocate_aligned(size_t size);
void free_aligned(void *start);

/* One lock serves the whole kernel, so that a forked child can be given it unlocked. */
void take_lock(void);
void release_lock(void);

typedef struct Thread Thread;

/* NULL if the system has none to give. */
Thread *start_thread(void (*run)(void *), void *context);
/* Frees the thread, or returns false if it is still running after so long a wait. */
bool join_thread(Thread *thread, unsigned milliseconds);
