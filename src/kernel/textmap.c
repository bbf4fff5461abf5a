#include "textmap.h"

enum { QUEUE = sizeof(((TextMapBuilder *)0)->queue) / sizeof(TextSlot) };

TextMapBuilder textmap_start(Loader *loader, TextMap *map, const void *base, size_t most) {
    map->capacity = (uint32_t)(most + most * 3 / 4 + 1);
    map->slots = ALLOCATE(loader, TextSlot, map->capacity);
    map->base = base;
    return (TextMapBuilder){.map = map};
}

static void insert(TextMapBuilder *builder, TextSlot item) {
    bool is_long = (item.key >> 56 & 15) == 15;
    Text text = {builder->map->base + item.offset, is_long ? item.key >> 40 & MAX_KEY_BYTES : 0};
    TextSlot *slot = find_slot(builder->map, item.key, text);
    if (builder->replaced) builder->replaced[item.value] = slot->key ? slot->value : NONE;
    *slot = item;
}

void textmap_add(TextMapBuilder *builder, unsigned tag, Text text, uint32_t value) {
    if (text.size > MAX_KEY_BYTES) return;               /* nothing so long is looked up */
    assert(builder->added + 1 < builder->map->capacity); /* an empty slot ends every search */
    TextSlot *waiting = &builder->queue[builder->added % QUEUE];
    if (builder->added++ >= QUEUE) insert(builder, *waiting);
    *waiting = (TextSlot){text_key(tag, text), value, (uint32_t)(text.bytes - builder->map->base)};
    __builtin_prefetch(home_slot(builder->map, waiting->key), 1);
}

void textmap_finish(TextMapBuilder *builder) {
    for (size_t at = builder->added - MIN(builder->added, QUEUE); at < builder->added; at++) {
        insert(builder, builder->queue[at % QUEUE]);
    }
}
