#include "scan.h"

#define INLINED __attribute__((always_inline)) static inline

INLINED uint32_t code_at(Part part, size_t at) {
    assert(at < part.length);
    return part.encoding == LATIN1 ? ((const uint8_t *)part.data)[at]
           : part.encoding == UCS2 ? ((const uint16_t *)part.data)[at]
                                   : ((const uint32_t *)part.data)[at];
}

INLINED uint8_t *write_codes(Part part, size_t at, size_t end, uint8_t *restrict out,
                             bool *has_surrogates) {
    for (; at < end; at++) {
        uint32_t code = code_at(part, at);
        if (LIKELY(code < 0x800)) { /* without a branch, which accents would mispredict */
            bool wide = code >= 0x80;
            out[0] = (uint8_t)(wide ? 0xC0 | code >> 6 : code);
            out[1] = 0x80 | (code & 0x3F);
            out += 1 + wide;
        } else {
            *has_surrogates |= code >> 11 == 0x1B;
            out = write_character(out, code);
        }
    }
    return out;
}

/* Runs of ASCII go sixteen characters at a time. */
INLINED uint8_t *convert_portably(Part part, uint8_t *restrict out, bool *has_surrogates) {
    size_t at = 0;
    for (; at + 16 <= part.length; at += 16) {
        uint32_t all_bits = 0;
        for (size_t i = 0; i < 16; i++) all_bits |= code_at(part, at + i);
        if (all_bits < 0x80) {
            for (size_t i = 0; i < 16; i++) *out++ = (uint8_t)code_at(part, at + i);
        } else {
            out = write_codes(part, at, at + 16, out, has_surrogates);
        }
    }
    return write_codes(part, at, part.length, out, has_surrogates);
}

/* So that the compiler makes a loop for each width. */
#define AT_EACH_WIDTH(convert, part, ...)                                                   \
    (part.encoding == LATIN1 ? convert((Part){LATIN1, part.data, part.length}, __VA_ARGS__) \
     : part.encoding == UCS2 ? convert((Part){UCS2, part.data, part.length}, __VA_ARGS__)   \
                             : convert((Part){UCS4, part.data, part.length}, __VA_ARGS__))

static uint8_t *to_utf8_portably(Part part, uint8_t *out, bool *has_surrogates) {
    return AT_EACH_WIDTH(convert_portably, part, out, has_surrogates);
}

/* A bit for each of a block's bytes: whether it is any white space, and whether it is U+0020. */
typedef struct {
    uint64_t spaces, blanks;
} Marks;

INLINED size_t cut_blocks(Cutting *cutting, size_t *cuts, size_t enough,
                          Marks (*mark)(const uint8_t *)) {
    static_assert((int)BLOCK_BYTES <= PADDING, "the last block is read whole");
    Cutting at = *cutting;
    size_t count = 0;
    for (; count < enough && at.block <= at.text.size; at.block += BLOCK_BYTES) {
        Marks marks = mark(at.text.bytes + at.block);
        uint64_t after_spaces = marks.spaces << 1 | at.after_space;
        uint64_t lone_blanks = marks.blanks & ~after_spaces;
        uint64_t found = (marks.spaces ^ after_spaces) & ~(lone_blanks << 1 | at.after_lone_blank);
        if (at.block == 0) found &= ~1ull;
        at.after_space = marks.spaces >> 63;
        at.after_lone_blank = lone_blanks >> 63;
        /* Sixteen at a time whether there are so many or not, which spares a misprediction. */
        size_t *out = cuts + count;
        count += (size_t)__builtin_popcountll(found);
        do {
            for (unsigned i = 0; i < 16; i++, found &= found - 1)
                *out++ = at.block + (found ? (size_t)__builtin_ctzll(found) : 64);
        } while (found);
    }
    *cutting = at;
    return count;
}

static inline uint64_t top_bits(uint64_t word) {
    return (word >> 7 & ONES) * 0x0102040810204080u >> 56;
}

/* Eight bytes at a time: adding to each byte's low seven bits carries into its top bit. */
static inline Marks mark_portably(const uint8_t *block) {
    Marks marks = {0, 0};
    for (unsigned at = 0; at < BLOCK_BYTES; at += 8) {
        uint64_t word = load_word(block + at), low = word & 0x7F * ONES;
        uint64_t blank = ~((low ^ ' ' * ONES) + 0x7F * ONES);
        uint64_t control = (low + (0x80 - '\t') * ONES) & ~(low + (0x7F - '\r') * ONES);
        marks.spaces |= top_bits((blank | control) & ~word) << at;
        marks.blanks |= top_bits(blank & ~word) << at;
    }
    return marks;
}

static size_t find_cuts_portably(Cutting *cutting, size_t *cuts, size_t enough) {
    return cut_blocks(cutting, cuts, enough, mark_portably);
}

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

AVX2 static inline Marks mark_avx2(const uint8_t *block) {
    /* Each white-space byte is the one listed for its low four bits. */
    const __m256i listed = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', '\v', '\f', '\r', 0, 0));
    Marks marks = {0, 0};
    for (unsigned at = 0; at < BLOCK_BYTES; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const void *)(block + at));
        __m256i spaces = _mm256_cmpeq_epi8(bytes, _mm256_shuffle_epi8(listed, bytes));
        __m256i blanks = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(' '));
        marks.spaces |= (uint64_t)(uint32_t)_mm256_movemask_epi8(spaces) << at;
        marks.blanks |= (uint64_t)(uint32_t)_mm256_movemask_epi8(blanks) << at;
    }
    return marks;
}

AVX2 static size_t find_cuts_avx2(Cutting *cutting, size_t *cuts, size_t enough) {
    return cut_blocks(cutting, cuts, enough, mark_avx2);
}

/* By which of eight characters take two bytes: the bytes to keep of their eight pairs. */
static uint8_t kept_bytes[256][16];

__attribute__((constructor)) static void list_kept_bytes(void) {
    for (unsigned wide = 0; wide < 256; wide++) {
        for (uint8_t at = 0, count = 0; at < 16; at++) {
            if (at % 2 == 0 || wide >> at / 2 & 1) kept_bytes[wide][count++] = at;
        }
    }
}

/* A code point of over sixteen bits comes as U+FFFF. */
AVX2 INLINED __m256i sixteen_codes(Part part, size_t at) {
    const uint8_t *start = (const uint8_t *)part.data + at * part.encoding;
    prefetch((const void *)((uintptr_t)start + 1024));
    if (part.encoding == LATIN1) return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)start));
    __m256i first = _mm256_loadu_si256((const void *)start);
    if (part.encoding == UCS2) return first;
    __m256i second = _mm256_loadu_si256((const void *)(start + 32));
    return _mm256_permute4x64_epi64(_mm256_packus_epi32(first, second), 0xD8);
}

AVX2 static inline uint8_t *write_pairs(uint8_t *out, __m128i pairs, unsigned wide) {
    __m128i kept = _mm_loadu_si128((const void *)kept_bytes[wide]);
    _mm_storeu_si128((void *)out, _mm_shuffle_epi8(pairs, kept));
    return out + 8 + __builtin_popcount(wide);
}

/* Sixteen characters go together unless one of them takes over two bytes. */
AVX2 INLINED uint8_t *convert_avx2(Part part, uint8_t *out, bool *has_surrogates) {
    size_t at = 0;
    while (at + 16 <= part.length) {
        __m256i codes = sixteen_codes(part, at);
        __m256i is_wide = _mm256_cmpgt_epi16(codes, _mm256_set1_epi16(0x7F));
        __m256i trails = _mm256_slli_epi16(_mm256_and_si256(codes, _mm256_set1_epi16(0x3F)), 8);
        __m256i pairs = _mm256_or_si256(_mm256_or_si256(_mm256_srli_epi16(codes, 6), trails),
                                        _mm256_set1_epi16((short)0x80C0));
        pairs = _mm256_blendv_epi8(codes, pairs, is_wide);
        __m256i is_long = _mm256_cmpgt_epi16(_mm256_srli_epi16(codes, 11), _mm256_setzero_si256());
        /* Bytes 0 and 2 tell which are wide, and bytes 1 and 3 which are long. */
        uint32_t bits = (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(is_wide, is_long));
        uint8_t *end = write_pairs(out, _mm256_castsi256_si128(pairs), bits & 0xFF);
        end = write_pairs(end, _mm256_extracti128_si256(pairs, 1), bits >> 16 & 0xFF);
        if (LIKELY(!(bits & 0xFF00FF00))) {
            out = end;
            at += 16;
            continue;
        }
        uint32_t wide = (bits & 0xFF) | (bits >> 8 & 0xFF00);
        uint32_t longer = (bits >> 8 & 0xFF) | (bits >> 16 & 0xFF00);
        size_t first = (size_t)__builtin_ctz(longer), after = 32 - (size_t)__builtin_clz(longer);
        out += first + (size_t)__builtin_popcount(wide & ((1u << first) - 1));
        out = write_codes(part, at + first, at + after, out, has_surrogates);
        at += after;
    }
    return write_codes(part, at, part.length, out, has_surrogates);
}

AVX2 static uint8_t *to_utf8_avx2(Part part, uint8_t *out, bool *has_surrogates) {
    return AT_EACH_WIDTH(convert_avx2, part, out, has_surrogates);
}
#endif

Scan choose_scan(bool simd) {
#if defined(__x86_64__)
    if (simd && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return (Scan){to_utf8_avx2, find_cuts_avx2};
#endif
    (void)simd;
    return (Scan){to_utf8_portably, find_cuts_portably};
}
