/* The type WordMap, a dict by words for values that hold no cycle.
 *
 * A large dict waits on memory three times for each key that it tries, and the garbage collector
 * walks it. This waits once for a word that it lacks and twice for one that it has.
 */
#include "binding.h"
#include "memory.h"

enum { FIRST_CAPACITY = 256 };

typedef struct {
    size_t hash;
    PyObject *word, *value; /* NULL in an empty one */
} Item;

typedef struct {
    PyObject_HEAD
    Item *items;
    size_t count, capacity;
} WordMap;

/* The word's item, or the empty one where it would go. A subclass of str must not come here, since
 * its methods could change the map. */
static Item *item_of(const WordMap *self, PyObject *word, size_t hash) {
    for (size_t at = hash;; at++) {
        Item *item = &self->items[at & (self->capacity - 1)];
        if (!item->word) return item;
        if (item->hash != hash) continue;
        prefetch(item->value);
        if (item->word == word || PyUnicode_Compare(item->word, word) == 0) return item;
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
        Item item = old.items[at];
        if (item.word) *item_of(self, item.word, item.hash) = item;
    }
    table_free(old.items, old.capacity * sizeof *items);
    return true;
}

static PyObject *map_get(PyObject *object, PyObject *key) {
    WordMap *self = (WordMap *)object;
    if (!self->count || !is_string(key)) return Py_NewRef(Py_None);
    PyObject *word = PyUnicode_FromObject(key);
    if (!word) return NULL;
    PyObject *value = item_of(self, word, (size_t)PyObject_Hash(word))->value;
    Py_DECREF(word);
    return Py_NewRef(value ? value : Py_None);
}

static PyObject *map_setdefault(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    WordMap *self = (WordMap *)object;
    if (count != 2) return PyErr_Format(PyExc_TypeError, "setdefault takes a word and its value");
    if (self->count >= self->capacity / 8 * 5 && !grow(self)) return NULL;
    PyObject *word = PyUnicode_FromObject(args[0]);
    if (!word) return NULL;
    size_t hash = (size_t)PyObject_Hash(word);
    Item *item = item_of(self, word, hash);
    if (!item->word) {
        *item = (Item){hash, Py_NewRef(word), Py_NewRef(args[1])};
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
        Py_XDECREF(old.items[at].word);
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
