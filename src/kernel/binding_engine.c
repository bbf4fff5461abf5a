/* The type Engine, which runs a tokenizer. */
#include "binding.h"

#include "batch.h"
#include "dropout.h"
#include "offsets.h"

/* Shorter text is encoded with the GIL held, which is quicker than letting it go. */
enum { SHORT_TEXT = 2048 };
enum { AHEAD = 48 }; /* how many ids ahead an int object is fetched */

/* Ids: a batch's array, lent to NumPy without a copy */

typedef struct {
    PyObject_HEAD
    Buffer buffer;
} Ids;

static int ids_get_buffer(PyObject *self, Py_buffer *view, int flags) {
    Buffer *buffer = &((Ids *)self)->buffer;
    return PyBuffer_FillInfo(view, self, buffer->bytes, (Py_ssize_t)buffer->size, 0, flags);
}

static void ids_free(PyObject *self) {
    buffer_free(&((Ids *)self)->buffer);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject IdsType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "morphpiece._kernel.Ids",
    .tp_basicsize = sizeof(Ids),
    .tp_dealloc = ids_free,
    .tp_as_buffer = &(PyBufferProcs){ids_get_buffer, NULL},
};

/* Engine */

typedef struct {
    PyObject_HEAD
    Pool pool;
    Model model;
    Keeper keeper;
    /* These are used only under the GIL. */
    Encoder *encoder;
    Decoder *decoder;
    PyObject **integers;
} Engine;

static void load_engine(Loader *loader, void *target, const Settings *settings) {
    Engine *self = target;
    model_load(loader, &self->model, *settings);
    self->integers = ALLOCATE(loader, PyObject *, self->model.vocabulary.texts.count);
    self->decoder = ALLOCATE(loader, Decoder, 1);
    self->encoder = ALLOCATE(loader, Encoder, 1);
    self->encoder->model = self->decoder->model = &self->model;
    self->encoder->keeper = &self->keeper;
    if (!keeper_start(&self->keeper, settings->cache_bytes)) refuse(loader, NULL);
}

static PyObject *engine_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *arrays, *list;
    int digits, fallback, sources, simd;
    Py_ssize_t cache_bytes;
    if (!PyArg_ParseTuple(args, "O!O!iiipn", &PyDict_Type, &arrays, &PyTuple_Type, &list, &digits,
                          &fallback, &sources, &simd, &cache_bytes)) {
        return NULL;
    }
    uint32_t count = (uint32_t)PyTuple_GET_SIZE(list);
    Search *searches = NEW(Search, (size_t)count + 1);
    PyObject *self = searches ? type->tp_alloc(type, 0) : PyErr_NoMemory();
    for (uint32_t at = 0; self && at < count; at++) {
        if (!parse_search(PyTuple_GET_ITEM(list, at), &searches[at])) Py_CLEAR(self);
    }
    Settings settings = {searches,           count, (uint32_t)sources,  (DigitMode)digits,
                         (Fallback)fallback, simd,  (size_t)cache_bytes};
    if (self && !load_arrays(arrays, &((Engine *)self)->pool, load_engine, self, &settings))
        Py_CLEAR(self);
    free(searches);
    return self;
}

static void engine_free(PyObject *object) {
    Engine *self = (Engine *)object;
    for (uint32_t id = 0; self->integers && id < self->model.vocabulary.texts.count; id++) {
        Py_XDECREF(self->integers[id]);
    }
    if (self->encoder) {
        put_cache_down(self->encoder);
        buffer_free(&self->encoder->ids);
        buffer_free(&self->encoder->utf8);
    }
    release_cache(self->keeper.current);
    pool_free(&self->pool);
    Py_TYPE(object)->tp_free(object);
}

static bool parse_id(const Engine *self, PyObject *number, uint32_t *id) {
    if (!PyLong_Check(number)) return PyErr_Format(PyExc_TypeError, "an id is an int");
#if PY_VERSION_HEX < 0x030C0000
    /* A call for each id would be a tenth of decoding. */
    if (Py_SIZE(number) == 1) *id = ((PyLongObject *)number)->ob_digit[0];
    if (Py_SIZE(number) == 1 && *id < self->model.vocabulary.texts.count) return true;
#endif
    int overflow;
    long value = PyLong_AsLongAndOverflow(number, &overflow);
    *id = (uint32_t)value;
    return (unsigned long)value < self->model.vocabulary.texts.count ||
           PyErr_Format(PyExc_IndexError, "no such id");
}

static bool parse_part(const Engine *self, PyObject *object, Part *part) {
    if (PyUnicode_Check(object)) {
#if PY_VERSION_HEX < 0x030C0000
        if (PyUnicode_READY(object) < 0) return false;
#endif
        Encoding encoding =
            PyUnicode_IS_ASCII(object) ? RAW_BYTES : (Encoding)PyUnicode_KIND(object);
        *part = (Part){encoding, PyUnicode_DATA(object), (size_t)PyUnicode_GET_LENGTH(object)};
    } else if (PyBytes_Check(object)) {
        *part = (Part){RAW_BYTES, PyBytes_AS_STRING(object), (size_t)PyBytes_GET_SIZE(object)};
    } else {
        uint32_t id = 0;
        if (!parse_id(self, object, &id)) return false;
        *part = (Part){ONE_ID, NULL, id};
    }
    return true;
}

static bool is_interrupted(void *context) {
    PyThreadState **thread = context;
    PyEval_RestoreThread(*thread);
    bool interrupted = PyErr_CheckSignals() < 0;
    *thread = PyEval_SaveThread();
    return interrupted;
}

static bool run_without_gil(Engine *self, Batch *batch) {
    for (size_t at = 0; at < batch->count; at++) {
        if (batch->parts[at].encoding != ONE_ID) batch->length += batch->parts[at].length;
    }
    put_cache_down(self->encoder);
    batch->keeper = &self->keeper;
    PyThreadState *thread = PyEval_SaveThread();
    batch->model = &self->model;
    batch->is_interrupted = is_interrupted;
    batch->context = &thread;
    bool done = encode_batch(batch);
    PyEval_RestoreThread(thread);
    if (!done && !PyErr_Occurred()) PyErr_NoMemory();
    return done;
}

static PyObject *new_id_list(Engine *self, const uint32_t *ids, size_t count) {
    for (size_t at = 0; at < MIN(count, AHEAD); at++)
        __builtin_prefetch(self->integers[ids[at]], 1);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t at = 0; list && at < count; at++) {
        if (at + AHEAD < count) __builtin_prefetch(self->integers[ids[at + AHEAD]], 1);
        assert(ids[at] < self->model.vocabulary.texts.count);
        PyObject **integer = &self->integers[ids[at]];
        if (!*integer) *integer = PyLong_FromUnsignedLong(ids[at]);
        if (*integer)
            PyList_SET_ITEM(list, at, Py_NewRef(*integer));
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *engine_encode(PyObject *object, PyObject *text) {
    Engine *self = (Engine *)object;
    Part part;
    int64_t end;
    if (!parse_part(self, text, &part)) return NULL;
    Batch batch = {.parts = &part, .count = 1, .threads = 1, .ends = &end};
    if (part.length > SHORT_TEXT) {
        if (!run_without_gil(self, &batch)) return NULL;
    } else {
        self->encoder->ids.size = 0;
        if (!encode_part(self->encoder, part)) return PyErr_NoMemory();
        /* Making the list may collect garbage, and so let another call use the encoder. */
        batch.ids = self->encoder->ids;
        self->encoder->ids = (Buffer){0};
    }
    PyObject *list = new_id_list(self, (uint32_t *)batch.ids.bytes, id_count(&batch.ids));
    if (part.length <= SHORT_TEXT && !self->encoder->ids.bytes)
        self->encoder->ids = batch.ids;
    else
        buffer_free(&batch.ids);
    return list;
}

static PyObject *engine_encode_batch(PyObject *object, PyObject *args) {
    Engine *self = (Engine *)object;
    PyObject *sequence;
    Py_ssize_t threads;
    if (!PyArg_ParseTuple(args, "On", &sequence, &threads)) return NULL;
    PyObject *texts = PySequence_Tuple(sequence); /* keeps them alive while the GIL is released */
    if (!texts) return NULL;
    size_t count = (size_t)PyTuple_GET_SIZE(texts);
    Part *parts = NEW(Part, count + 1);
    PyObject *ends = parts ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(int64_t)))
                           : PyErr_NoMemory();
    Ids *ids = ends ? (Ids *)IdsType.tp_alloc(&IdsType, 0) : NULL;
    bool done = ids != NULL;
    for (size_t at = 0; done && at < count; at++)
        done = parse_part(self, PyTuple_GET_ITEM(texts, at), &parts[at]);
    if (done) {
        Batch batch = {.parts = parts,
                       .count = count,
                       .threads = (size_t)threads,
                       .ends = (int64_t *)PyBytes_AS_STRING(ends)};
        done = run_without_gil(self, &batch);
        ids->buffer = batch.ids;
    }
    PyObject *result = done ? PyTuple_Pack(2, ids, ends) : NULL;
    Py_XDECREF(ids);
    Py_XDECREF(ends);
    Py_DECREF(texts);
    free(parts);
    return result;
}

static bool sample_all(const Engine *self, Dropout dropout, const Py_buffer *ids,
                       const Py_buffer *ends, Buffer *out, int64_t *new_ends) {
    const uint32_t *values = ids->buf;
    const int64_t *end = ends->buf;
    bool done = buffer_reserve(out, (size_t)ids->len + (size_t)ids->len / 4 + 1);
    for (size_t at = 0, start = 0; done && at < (size_t)ends->len / sizeof *end;
         start = (size_t)end[at++]) {
        assert(start <= (size_t)end[at] && end[at] * 4 <= ids->len); /* they are our own */
        done = sample(&self->model, dropout, at, values + start, (size_t)end[at] - start, out);
        new_ends[at] = (int64_t)id_count(out);
    }
    return done;
}

static PyObject *engine_sample(PyObject *object, PyObject *args) {
    Py_buffer ids, ends;
    unsigned long long chance, seed, stride;
    if (!PyArg_ParseTuple(args, "y*y*(KKK)", &ids, &ends, &chance, &seed, &stride)) return NULL;
    PyObject *new_ends = PyBytes_FromStringAndSize(NULL, ends.len), *result = NULL;
    Ids *new_ids = new_ends ? (Ids *)IdsType.tp_alloc(&IdsType, 0) : NULL;
    if (new_ids) {
        PyThreadState *thread = ids.len > SHORT_TEXT ? PyEval_SaveThread() : NULL;
        bool done = sample_all((Engine *)object, (Dropout){chance, seed, stride}, &ids, &ends,
                               &new_ids->buffer, (int64_t *)PyBytes_AS_STRING(new_ends));
        if (thread) PyEval_RestoreThread(thread);
        result = done ? PyTuple_Pack(2, new_ids, new_ends) : PyErr_NoMemory();
    }
    Py_XDECREF(new_ids);
    Py_XDECREF(new_ends);
    PyBuffer_Release(&ids);
    PyBuffer_Release(&ends);
    return result;
}

/* Ids from users: a list, or a row of integers such as a NumPy array. */

static bool copy_listed_ids(const Engine *self, PyObject *list, uint32_t *ids, size_t count) {
    for (size_t at = 0; at < count; at++) {
        prefetch(PyList_GET_ITEM(list, MIN(at + AHEAD, count - 1)));
        if (!parse_id(self, PyList_GET_ITEM(list, at), &ids[at])) return false;
    }
    return true;
}

static bool copy_row_of_ids(const Engine *self, const Py_buffer *row, uint32_t *ids, size_t count) {
    const char *item = row->buf;
    bool are_valid = true;
#define COPY(type)                                                         \
    for (size_t at = 0; at < count; at++, item += row->strides[0]) {       \
        type value;                                                        \
        memcpy(&value, item, sizeof value);                                \
        are_valid &= (uint64_t)value < self->model.vocabulary.texts.count; \
        ids[at] = (uint32_t)value;                                         \
    }                                                                      \
    break
    switch (row->format[0] && !row->format[1] ? row->format[0] : 0) {
        case 'h': COPY(short);
        case 'H': COPY(unsigned short);
        case 'i': COPY(int);
        case 'I': COPY(unsigned);
        case 'l': COPY(long);
        case 'q': COPY(long long);
        default: return PyErr_Format(PyExc_TypeError, "an id is an int");
    }
    return are_valid || PyErr_Format(PyExc_IndexError, "no such id");
}

/* A new array, or NULL. */
static uint32_t *parse_ids(const Engine *self, PyObject *given, size_t *count) {
    Py_buffer row = {0};
    bool is_list = PyList_Check(given);
    if (!is_list && PyObject_GetBuffer(given, &row, PyBUF_RECORDS_RO) < 0) return NULL;
    bool parsed = is_list || row.ndim == 1 || PyErr_Format(PyExc_TypeError, "ids are one row");
    *count = !parsed ? 0 : (size_t)(is_list ? PyList_GET_SIZE(given) : row.shape[0]);
    uint32_t *ids = NEW(uint32_t, *count + 1);
    parsed = parsed && (ids || PyErr_NoMemory()) &&
             (is_list ? copy_listed_ids(self, given, ids, *count)
                      : copy_row_of_ids(self, &row, ids, *count));
    PyBuffer_Release(&row);
    if (!parsed) free(ids);
    return parsed ? ids : NULL;
}

static PyObject *engine_decode(PyObject *object, PyObject *args) {
    Engine *self = (Engine *)object;
    PyObject *given;
    int skip_special;
    size_t count;
    uint32_t *ids;
    if (!PyArg_ParseTuple(args, "Op", &given, &skip_special) ||
        !(ids = parse_ids(self, given, &count)))
        return NULL;
    Buffer out = {0};
    bool done = buffer_reserve(&out, 6 * count + 2048) &&
                decode(self->decoder, ids, count, skip_special, &out);
    PyObject *result = done ? PyBytes_FromStringAndSize((char *)out.bytes, (Py_ssize_t)out.size)
                            : PyErr_NoMemory();
    buffer_free(&out);
    free(ids);
    return result;
}

/* Python has the Unicode tables, so it is asked once for each letter. An error stays set. */
static uint32_t plain_letter(uint32_t code) {
    static uint32_t known[MAX_CODE_POINT + 1];
    if (LIKELY(known[code]) || PyErr_Occurred()) return known[code];
    PyObject *module = PyImport_ImportModule("morphpiece.core.letters");
    PyObject *letter = module ? PyObject_CallMethod(module, "plain", "C", (int)code) : NULL;
    if (letter) known[code] = PyUnicode_ReadChar(letter, 0);
    Py_XDECREF(module);
    Py_XDECREF(letter);
    return known[code];
}

static PyObject *new_span_list(const Span *spans, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count), *end = NULL;
    for (size_t at = 0; list && at < count; at++) {
        bool adjoins = at && spans[at].start == spans[at - 1].end;
        PyObject *start = adjoins ? Py_NewRef(end) : PyLong_FromSize_t(spans[at].start);
        PyObject *span = PyTuple_New(2);
        end = PyLong_FromSize_t(spans[at].end);
        if (start && end && span) {
            PyTuple_SET_ITEM(span, 0, start);
            PyTuple_SET_ITEM(span, 1, end);
            PyObject_GC_UnTrack(span); /* as the collector would, the first time it looked */
            PyList_SET_ITEM(list, at, span);
        } else {
            Py_XDECREF(start), Py_XDECREF(end), Py_XDECREF(span);
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *engine_spans(PyObject *object, PyObject *args) {
    Engine *self = (Engine *)object;
    PyObject *given, *list = NULL;
    Py_ssize_t start;
    size_t count;
    uint32_t *ids;
    if (!PyArg_ParseTuple(args, "On", &given, &start) || !(ids = parse_ids(self, given, &count)))
        return NULL;
    Span *spans = NEW(Span, count + 1);
    if (!spans || !find_spans(self->decoder, plain_letter, ids, count, (size_t)start, spans))
        PyErr_NoMemory();
    if (!PyErr_Occurred()) list = new_span_list(spans, count);
    free(spans);
    free(ids);
    return list;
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

static PyObject *engine_surfaces(PyObject *object, PyObject *argument) {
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

static PyObject *engine_analyze(PyObject *object, PyObject *argument) {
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

static PyObject *engine_read(PyObject *object, PyObject *argument) {
    Engine *self = (Engine *)object;
    const Morphology *morphology = &self->model.morphology;
    uint8_t bytes[MAX_WORD_BYTES + PADDING] = {0};
    Text word;
    Reading reading;
    if (!parse_word(argument, bytes, &word)) return NULL;
    if (!read_word(morphology, word, &self->encoder->lattice, &reading)) Py_RETURN_NONE;
    const Morphemes *morphemes = &reading.morphemes;
    return Py_BuildValue(
        "NNNNI", new_morphemes(morphology->lookup.morphemes, morphemes->numbers, morphemes->count),
        PyBool_FromLong(reading.from_table), new_string(reading.form),
        reading.marker == NONE ? Py_NewRef(Py_None) : PyLong_FromUnsignedLong(reading.marker),
        morphemes->variant);
}

static PyObject *engine_remembers(PyObject *object, PyObject *argument) {
    uint8_t bytes[MAX_WORD_BYTES + PADDING] = {0};
    Text word;
    if (!parse_word(argument, bytes, &word)) return NULL;
    Cache *cache = take_cache(&((Engine *)object)->keeper, NULL, 0);
    bool found = cache_find(cache, STEM, word);
    release_cache(cache);
    return PyBool_FromLong(found);
}

static PyObject *engine_name(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyUnicode_FromString("c");
}

PyTypeObject EngineType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "morphpiece._kernel.Engine",
    .tp_basicsize = sizeof(Engine),
    .tp_new = engine_new,
    .tp_dealloc = engine_free,
    .tp_getset = (PyGetSetDef[]){{.name = "name", .get = engine_name}, {0}},
    .tp_methods = (PyMethodDef[]){{"encode", engine_encode, METH_O, NULL},
                                  {"encode_batch", engine_encode_batch, METH_VARARGS, NULL},
                                  {"sample", engine_sample, METH_VARARGS, NULL},
                                  {"decode", engine_decode, METH_VARARGS, NULL},
                                  {"spans", engine_spans, METH_VARARGS, NULL},
                                  {"surfaces", engine_surfaces, METH_O, NULL},
                                  {"analyze", engine_analyze, METH_O, NULL},
                                  {"read", engine_read, METH_O, NULL},
                                  {"remembers", engine_remembers, METH_O, NULL},
                                  {0}},
};
