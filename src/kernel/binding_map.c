/* The type WordMap, a dict by words for values that hold no cycle.
 *
 * A large dict waits on memory three times for each key that it tries, and the garbage collector
 * walks it. This waits once for most words, and hides its values from the collector.
 */
#include "binding.h"
#include "memory.h"
#include "objects.h"

enum { FIRST_CAPACITY = 256, SHORT_BYTES = 14 };

/* A short word is kept as Python keeps its characters, and any other as a string. */
typedef struct {
    size_t hash;
    union {
        struct {
            uint8_t bytes[SHORT_BYTES], encoding, size; /* which is 0 beside a string */
        };
        PyObject *string;
    };
} Key;

typedef struct {
    Key key;
    PyObject *value; /* NULL in an empty one */
} Item;

typedef struct {
    PyObject_HEAD
    Item *items;
    size_t count, capacity;
} WordMap;

/* A subclass of str must not come here, since its methods could change the map. */
static Key key_of(PyObject *word) {
    Key key = {.hash = (size_t)PyObject_Hash(word), .bytes = {0}};
    Part part;
    size_t size = text_in_place(word, &part) ? part.length * MAX(part.encoding, 1) : 0;
    if (size && size <= SHORT_BYTES) {
        memcpy(key.bytes, part.data, size);
        key.encoding = (uint8_t)part.encoding;
        key.size = (uint8_t)size;
    } else {
        key.string = word;
    }
    return key;
}

static bool same_word(const Key *a, const Key *b) {
    if (a->hash != b->hash) return false;
    if (a->size || b->size) return memcmp(a, b, sizeof *a) == 0;
    return PyUnicode_Compare(a->string, b->string) == 0;
}

/* The key's item, or the empty one where it would go. */
static Item *item_of(const WordMap *self, const Key *key) {
    for (size_t at = key->hash;; at++) {
        Item *item = &self->items[at & (self->capacity - 1)];
        if (!item->value || same_word(&item->key, key)) return item;
    }
}

static bool grow(WordMap *self) {
    WordMap old = *self;
    size_t capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    Item *items = table_allocate(capacity * sizeof *items);
    if (!items) return PyErr_NoMemory();
    self->items = items;
    self->capacity = capacity;
    for (size_t at = 0; at < old.capacity; at++) {
        if (old.items[at].value) *item_of(self, &old.items[at].key) = old.items[at];
    }
    table_free(old.items, old.capacity * sizeof *items);
    return true;
}

static PyObject *map_get(PyObject *object, PyObject *given) {
    WordMap *self = (WordMap *)object;
    if (!self->count || !is_string(given)) return Py_NewRef(Py_None);
    PyObject *word = PyUnicode_FromObject(given);
    if (!word) return NULL;
    Key key = key_of(word);
    PyObject *value = item_of(self, &key)->value;
    Py_DECREF(word);
    return Py_NewRef(value ? value : Py_None);
}

static PyObject *map_setdefault(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    WordMap *self = (WordMap *)object;
    if (count != 2) return PyErr_Format(PyExc_TypeError, "setdefault takes a word and its value");
    if (self->count >= self->capacity / 8 * 5 && !grow(self)) return NULL;
    PyObject *word = PyUnicode_FromObject(args[0]), *value = args[1];
    if (!word) return NULL;
    Key key = key_of(word);
    Item *item = item_of(self, &key);
    if (!item->value) {
        if (!key.size) Py_INCREF(word);
        if (PyObject_GC_IsTracked(value)) PyObject_GC_UnTrack(value);
        *item = (Item){key, Py_NewRef(value)};
        self->count++;
    }
    Py_DECREF(word);
    return Py_NewRef(item->value);
}

/* Freeing a value may run code that uses the map, so the map is emptied first. */
static void empty(WordMap *self) {
    WordMap old = *self;
    self->items = NULL;
    self->count = self->capacity = 0;
    for (size_t at = 0; at < old.capacity; at++) {
        if (!old.items[at].key.size) Py_XDECREF(old.items[at].key.string);
        Py_XDECREF(old.items[at].value);
    }
    table_free(old.items, old.capacity * sizeof(Item));
}

static PyObject *map_clear(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    empty((WordMap *)self);
    return Py_NewRef(Py_None);
}

static void map_free(PyObject *self) {
    empty((WordMap *)self);
    free_object(self);
}

static Py_ssize_t map_length(PyObject *self) { return (Py_ssize_t)((WordMap *)self)->count; }

static PyMethodDef map_methods[] = {
    {"get", map_get, METH_O, NULL},
    {"setdefault", (PyCFunction)(void (*)(void))map_setdefault, METH_FASTCALL, NULL},
    {"clear", map_clear, METH_NOARGS, NULL},
    {0}};

PyType_Spec word_map_spec = {
    .name = "morphpiece._kernel.WordMap",
    .basicsize = sizeof(WordMap),
    .flags = TYPE_FLAGS,
    .slots = (PyType_Slot[]){
        {Py_tp_dealloc, map_free}, {Py_mp_length, map_length}, {Py_tp_methods, map_methods}, {0}}};
