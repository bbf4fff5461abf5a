/* The methods of Engine that take one word. */
#include "binding_engine.h"
#include "offsets.h"

/* Python has the Unicode tables, so it is asked once for each letter. An error stays set. */
uint32_t plain_letter(uint32_t code) {
    static uint32_t known[MAX_CODE_POINT + 1];
    if (LIKELY(known[code]) || PyErr_Occurred()) return known[code];
    PyObject *module = PyImport_ImportModule("morphpiece.core.letters");
    PyObject *letter = module ? PyObject_CallMethod(module, "plain", "C", (int)code) : NULL;
    if (letter) known[code] = PyUnicode_ReadChar(letter, 0);
    Py_XDECREF(module);
    Py_XDECREF(letter);
    return known[code];
}

/* Where each morpheme ends in the word. False if it has no reading, or on an error. */
static bool read_and_align(Engine *self, PyObject *argument, Reading *reading, uint32_t *ends) {
    const Morphology *morphology = &self->model.morphology;
    uint8_t bytes[MAX_WORD_BYTES + PADDING] = {0};
    Text word, letters[MAX_MORPHEMES] = {0};
    if (!parse_word(argument, bytes, &word) ||
        !read_word(morphology, word, &self->encoder->lattice, reading))
        return false;
    const Morphemes *morphemes = &reading->morphemes;
    for (uint32_t at = 0; at < morphemes->count; at++)
        letters[at] = bare(text_at(morphology->lookup.morphemes, morphemes->numbers[at]));
    align(plain_letter, reading->form, letters, morphemes->count, ends);
    return !PyErr_Occurred();
}

PyObject *engine_surfaces(PyObject *object, PyObject *argument) {
    Reading reading;
    uint32_t ends[MAX_MORPHEMES];
    if (!read_and_align((Engine *)object, argument, &reading, ends))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    PyObject *list = PyList_New(reading.morphemes.count);
    for (uint32_t at = 0; list && at < reading.morphemes.count; at++) {
        PyObject *surface = PyUnicode_Substring(argument, at ? ends[at - 1] : 0, ends[at]);
        if (!surface || PyList_SetItem(list, at, surface) < 0) Py_CLEAR(list);
    }
    return list;
}

/* Words have few spans between them, so each is made once. The reference is borrowed. */
static PyObject *word_span(uint32_t start, uint32_t end) {
    static PyObject *known[MAX_WORD_CHARACTERS + 1][MAX_WORD_CHARACTERS + 1];
    assert(start <= end && end <= MAX_WORD_CHARACTERS);
    if (!known[start][end]) known[start][end] = Py_BuildValue("II", start, end);
    return known[start][end];
}

PyObject *engine_analyze(PyObject *object, PyObject *argument) {
    Engine *self = (Engine *)object;
    Reading reading;
    uint32_t ends[MAX_MORPHEMES];
    if (!read_and_align(self, argument, &reading, ends))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    const Morphemes *morphemes = &reading.morphemes;
    PyObject *spans = PyTuple_New(morphemes->count);
    for (uint32_t at = 0; spans && at < morphemes->count; at++) {
        PyObject *span = word_span(at ? ends[at - 1] : 0, ends[at]);
        if (!span || PyTuple_SetItem(spans, at, Py_NewRef(span)) < 0) Py_CLEAR(spans);
    }
    if (!spans) return NULL;
    Texts names = self->model.morphology.lookup.morphemes;
    return Py_BuildValue("NNN", new_morphemes(names, morphemes->numbers, morphemes->count), spans,
                         PyBool_FromLong(reading.from_table));
}

PyObject *engine_read(PyObject *object, PyObject *argument) {
    Engine *self = (Engine *)object;
    const Morphology *morphology = &self->model.morphology;
    uint8_t bytes[MAX_WORD_BYTES + PADDING] = {0};
    Text word;
    Reading reading;
    if (!parse_word(argument, bytes, &word)) return NULL;
    if (!read_word(morphology, word, &self->encoder->lattice, &reading)) return Py_NewRef(Py_None);
    const Morphemes *morphemes = &reading.morphemes;
    return Py_BuildValue(
        "NNNNI", new_morphemes(morphology->lookup.morphemes, morphemes->numbers, morphemes->count),
        PyBool_FromLong(reading.from_table), new_string(reading.form),
        reading.marker == NONE ? Py_NewRef(Py_None) : PyLong_FromUnsignedLong(reading.marker),
        morphemes->variant);
}

PyObject *engine_remembers(PyObject *object, PyObject *argument) {
    uint8_t bytes[MAX_WORD_BYTES + PADDING] = {0};
    Text word;
    if (!parse_word(argument, bytes, &word)) return NULL;
    Cache *cache = take_cache(&((Engine *)object)->keeper, NULL, 0);
    bool found = cache_find(cache, STEM, word);
    release_cache(cache);
    return PyBool_FromLong(found);
}
