/* The type Rewriter, which folds words and applies rules to them. Mirrors spelling/rewriter.py. */
#include "binding.h"

#include "rules.h"

/* What a letter folds to, with its first byte lowest. No UTF-8 has these bytes. */
enum { NOT_ASKED = 0, NOT_SIMPLE = 0xFF };

typedef struct {
    PyObject_HEAD
    Pool pool;
    Rules starts, ends;
    uint32_t *letters;
} Rewriter;

static void load_rewriter(Loader *loader, void *target, const Settings *Py_UNUSED(settings)) {
    Rewriter *self = target;
    rules_load(loader, &self->starts, false);
    rules_load(loader, &self->ends, true);
    /* Not from the pool, so that only the pages in use take memory. */
    if (!(self->letters = calloc(MAX_CODE_POINT + 1, sizeof *self->letters))) refuse(loader, NULL);
}

static PyObject *rewriter_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *arrays;
    if (!PyArg_ParseTuple(args, "O!", &PyDict_Type, &arrays)) return NULL;
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (self && !load_arrays(arrays, &((Rewriter *)self)->pool, load_rewriter, self, NULL))
        Py_CLEAR(self);
    return self;
}

static void rewriter_free(PyObject *self) {
    free(((Rewriter *)self)->letters);
    pool_free(&((Rewriter *)self)->pool);
    free_object(self);
}

/* Python knows how to fold, so it is asked once for each letter. An error stays set. */
static uint32_t ask_letter(Rewriter *self, PyObject *fold_letter, uint32_t code) {
    PyObject *answer = PyObject_CallFunction(fold_letter, "C", (int)code);
    char *bytes;
    Py_ssize_t size;
    uint32_t packed = NOT_SIMPLE;
    if (answer && PyBytes_AsStringAndSize(answer, &bytes, &size) == 0) {
        if (size && size <= 4)
            for (packed = 0; size--;) packed = packed << 8 | (uint8_t)bytes[size];
        self->letters[code] = packed;
    }
    Py_XDECREF(answer);
    return packed;
}

static bool fold(Rewriter *self, PyObject *fold_letter, PyObject *string, Word *word) {
    Py_UCS4 codes[MAX_WORD_CHARACTERS];
    Py_ssize_t length = PyUnicode_GetLength(string);
    if (length < 0 || length > MAX_WORD_CHARACTERS ||
        !PyUnicode_AsUCS4(string, codes, MAX_WORD_CHARACTERS, false)) {
        return false;
    }
    word->size = 0;
    for (Py_ssize_t at = 0; at < length; at++) {
        uint32_t packed = self->letters[codes[at]];
        if (UNLIKELY(packed == NOT_ASKED)) packed = ask_letter(self, fold_letter, codes[at]);
        if (packed == NOT_SIMPLE) return false;
        for (; packed; packed >>= 8) word->bytes[word->size++] = (uint8_t)packed;
    }
    return true;
}

static PyObject *new_rewritten(const Rewriter *self, Word *word) {
    if (word->size < MAX_WORD_BYTES) {
        rewrite(&self->starts, word);
        rewrite(&self->ends, word);
    }
    return new_string((Text){word->bytes, word->size});
}

static PyObject *rewriter_simple_words(PyObject *object, PyObject *args) {
    Rewriter *self = (Rewriter *)object;
    PyObject *list, *fold_letter;
    if (!PyArg_ParseTuple(args, "OO", &list, &fold_letter) || !(list = PySequence_List(list)))
        return NULL;
    PyObject *left = PyList_New(0), *result = NULL;
    bool done = left != NULL;
    for (Py_ssize_t at = 0, count = PyList_Size(list); done && at < count; at++) {
        PyObject *string = PyList_GetItem(list, at);
        Word word;
        if (is_string(string) && fold(self, fold_letter, string, &word)) {
            done = (string = new_rewritten(self, &word)) && PyList_SetItem(list, at, string) == 0;
        } else {
            PyObject *place = PyErr_Occurred() ? NULL : PyLong_FromSsize_t(at);
            done = place && PyList_Append(left, place) == 0;
            Py_XDECREF(place);
        }
    }
    if (done) result = PyTuple_Pack(2, list, left);
    Py_XDECREF(left);
    Py_DECREF(list);
    return result;
}

static PyObject *rewriter_folded_word(PyObject *object, PyObject *string) {
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(string, &size);
    if (!bytes) return NULL;
    if (size >= MAX_WORD_BYTES) return Py_NewRef(string);
    Word word;
    memcpy(word.bytes, bytes, word.size = (size_t)size);
    return new_rewritten((Rewriter *)object, &word);
}

PyType_Spec rewriter_spec = {
    .name = "morphpiece._kernel.Rewriter",
    .basicsize = sizeof(Rewriter),
    .flags = TYPE_FLAGS,
    .slots = (PyType_Slot[]){
        {Py_tp_new, rewriter_new},
        {Py_tp_dealloc, rewriter_free},
        {Py_tp_methods, (PyMethodDef[]){{"simple_words", rewriter_simple_words, METH_VARARGS, NULL},
                                        {"folded_word", rewriter_folded_word, METH_O, NULL},
                                        {0}}},
        {0}}};
