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
    if (!parse_word(argument, bytes, &word)) return false;
    /* It is asked after the table, and the two waits can overlap. */
    textmap_prefetch(&morphology->lookup.morpheme_numbers, text_key(STEM, word));
    if (!read_word(morphology, word, &self->encoder->lattice, reading)) return false;
    const Morphemes *morphemes = &reading->morphemes;
    for (uint32_t at = 0; at < morphemes->count; at++) {
        prefetch(self->names[morphemes->numbers[at]]);
        letters[at] = bare(text_at(morphology->lookup.morphemes, morphemes->numbers[at]));
    }
    align(plain_letter, reading->form, letters, morphemes->count, ends);
    return !PyErr_Occurred();
}

/* Words have few spans between them, so each is made once. The reference is borrowed. */
static PyObject *word_span(uint32_t start, uint32_t end) {
    static PyObject *known[MAX_WORD_CHARACTERS + 1][MAX_WORD_CHARACTERS + 1];
    assert(start <= end && end <= MAX_WORD_CHARACTERS);
    if (!known[start][end]) known[start][end] = Py_BuildValue("II", start, end);
    return known[start][end];
}

/* Analyses share their morphemes, which halves a cache of them. The reference is borrowed. */
static PyObject *morpheme_name(Engine *self, uint32_t number) {
    if (!self->names[number])
        self->names[number] = new_string(text_at(self->model.morphology.lookup.morphemes, number));
    return self->names[number];
}

static bool set_borrowed(PyObject *tuple, uint32_t at, PyObject *item) {
    return item && PyTuple_SetItem(tuple, at, Py_NewRef(item)) == 0;
}

/* What the frozen dataclass's constructor would give, but unknown to the garbage collector: it
   holds no cycle, and walking a cache of analyses took a third of the time. */
static PyObject *new_analysis(PyObject *type, PyObject *morphemes, PyObject *spans, bool listed) {
    enum { MORPHEMES, SPANS, SOURCE, TABLE, FST, WORDS };
    static const char *const texts[WORDS] = {"morphemes", "spans", "source", "table", "fst"};
    static PyObject *words[WORDS];
    for (int at = 0; at < WORDS; at++) {
        if (!words[at] && !(words[at] = PyUnicode_InternFromString(texts[at]))) return NULL;
    }
    newfunc create = (newfunc)PyType_GetSlot((PyTypeObject *)type, Py_tp_new);
    PyObject *nothing = PyTuple_New(0);
    PyObject *analysis = nothing ? create((PyTypeObject *)type, nothing, NULL) : NULL;
    Py_XDECREF(nothing);
    PyObject *fields[] = {morphemes, spans, words[listed ? TABLE : FST]};
    for (int at = MORPHEMES; analysis && at <= SOURCE; at++) {
        if (PyObject_GenericSetAttr(analysis, words[at], fields[at]) < 0) Py_CLEAR(analysis);
    }
    if (analysis && PyObject_GC_IsTracked(analysis)) PyObject_GC_UnTrack(analysis);
    PyObject_GC_UnTrack(morphemes);
    PyObject_GC_UnTrack(spans);
    return analysis;
}

PyObject *engine_analyze(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    if (count != 2 || !PyType_Check(args[1]) ||
        !PyType_HasFeature((PyTypeObject *)args[1], Py_TPFLAGS_HEAPTYPE) ||
        !PyType_GetSlot((PyTypeObject *)args[1], Py_tp_new))
        return PyErr_Format(PyExc_TypeError, "analyze takes a word and the class of its analysis");
    Engine *self = (Engine *)object;
    Reading reading;
    uint32_t ends[MAX_MORPHEMES];
    if (!read_and_align(self, args[0], &reading, ends))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    const Morphemes *found = &reading.morphemes;
    PyObject *morphemes = PyTuple_New(found->count), *spans = PyTuple_New(found->count);
    bool filled = morphemes && spans;
    for (uint32_t at = 0; filled && at < found->count; at++) {
        filled = set_borrowed(morphemes, at, morpheme_name(self, found->numbers[at])) &&
                 set_borrowed(spans, at, word_span(at ? ends[at - 1] : 0, ends[at]));
    }
    PyObject *analysis =
        filled ? new_analysis(args[1], morphemes, spans, reading.from_table) : NULL;
    Py_XDECREF(morphemes);
    Py_XDECREF(spans);
    return analysis;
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
    Hold hold = {0};
    take_cache(&((Engine *)object)->keeper, &hold, 0);
    bool found = cache_find(hold.cache, cache_key(STEM, word), word);
    release_cache(&hold);
    return PyBool_FromLong(found);
}
