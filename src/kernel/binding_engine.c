#include "binding_engine.h"

#include "batch.h"
#include "dropout.h"
#include "objects.h"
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
    free_object(self);
}

PyType_Spec ids_spec = {
    .name = "morphpiece._kernel.Ids",
    .basicsize = sizeof(Ids),
    .flags = TYPE_FLAGS | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, ids_free}, {Py_bf_getbuffer, ids_get_buffer}, {0}}};

/* Engine */

static void load_engine(Loader *loader, void *target, const Settings *settings) {
    Engine *self = target;
    model_load(loader, &self->model, *settings);
    self->integers = ALLOCATE(loader, PyObject *, self->model.vocabulary.texts.count);
    self->names = ALLOCATE(loader, PyObject *, self->model.morphology.lookup.morphemes.count);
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
    uint32_t count = (uint32_t)PyTuple_Size(list);
    Search *searches = NEW(Search, (size_t)count + 1);
    PyObject *self = searches ? PyType_GenericAlloc(type, 0) : PyErr_NoMemory();
    for (uint32_t at = 0; self && at < count; at++) {
        if (!parse_search(PyTuple_GetItem(list, at), &searches[at])) Py_CLEAR(self);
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
    for (uint32_t at = 0; self->names && at < self->model.morphology.lookup.morphemes.count; at++) {
        Py_XDECREF(self->names[at]);
    }
    if (self->encoder) {
        release_cache(&self->encoder->hold);
        buffer_free(&self->encoder->ids);
        buffer_free(&self->encoder->utf8);
    }
    keeper_stop(&self->keeper);
    pool_free(&self->pool);
    free_object(object);
}

static bool parse_id(const Engine *self, PyObject *number, uint32_t *id) {
    if (!PyLong_Check(number)) return PyErr_Format(PyExc_TypeError, "an id is an int");
    int overflow;
    long value = PyLong_AsLongAndOverflow(number, &overflow);
    *id = (uint32_t)value;
    return (unsigned long)value < self->model.vocabulary.texts.count ||
           PyErr_Format(PyExc_IndexError, "no such id");
}

/* A string that cannot be read in place is copied. `*copies` is made to keep the copy alive. */
static bool copy_text(PyObject *string, Part *part, PyObject **copies) {
    if (!*copies && !(*copies = PyList_New(0))) return false;
    PyObject *copy = PyUnicode_AsUTF8String(string);
    if (copy) {
        *part = (Part){RAW_BYTES, PyBytes_AsString(copy), (size_t)PyBytes_Size(copy)};
    } else if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) { /* it has a surrogate */
        PyErr_Clear();
        Py_ssize_t length = PyUnicode_GetLength(string);
        if (!(copy = PyBytes_FromStringAndSize(NULL, length * UCS4))) return false;
        Py_UCS4 *codes = PyUnicode_AsUCS4(string, (Py_UCS4 *)PyBytes_AsString(copy), length, false);
        *part = (Part){UCS4, codes, (size_t)length};
    }
    bool copied = copy && part->data && PyList_Append(*copies, copy) == 0;
    Py_XDECREF(copy);
    return copied;
}

static bool parse_part(const Engine *self, PyObject *object, Part *part, PyObject **copies) {
    if (LIKELY(text_in_place(object, part))) return true;
    if (is_string(object)) return copy_text(object, part, copies);
    if (PyBytes_Check(object)) {
        *part = (Part){RAW_BYTES, PyBytes_AsString(object), (size_t)Py_SIZE(object)};
        return true;
    }
    uint32_t id = 0;
    if (!parse_id(self, object, &id)) return false;
    *part = (Part){ONE_ID, NULL, id};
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
    release_cache(&self->encoder->hold);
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
    PyObject *list = PyList_New((Py_ssize_t)count), **items = list ? items_in_place(list) : NULL;
    for (size_t at = 0; list && at < count; at++) {
        if (at + AHEAD < count) __builtin_prefetch(self->integers[ids[at + AHEAD]], 1);
        assert(ids[at] < self->model.vocabulary.texts.count);
        PyObject **integer = &self->integers[ids[at]];
        if (!*integer) *integer = PyLong_FromUnsignedLong(ids[at]);
        if (*integer)
            put_item(list, items, at, Py_NewRef(*integer));
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *encode_to_list(Engine *self, Part part) {
    int64_t end;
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

static PyObject *engine_encode(PyObject *object, PyObject *text) {
    Engine *self = (Engine *)object;
    Part part;
    PyObject *copies = NULL;
    PyObject *list = parse_part(self, text, &part, &copies) ? encode_to_list(self, part) : NULL;
    Py_XDECREF(copies);
    return list;
}

static PyObject *engine_encode_batch(PyObject *object, PyObject *args) {
    Engine *self = (Engine *)object;
    PyObject *sequence, *copies = NULL;
    Py_ssize_t threads;
    if (!PyArg_ParseTuple(args, "On", &sequence, &threads)) return NULL;
    PyObject *texts = PySequence_Tuple(sequence); /* keeps them alive while the GIL is released */
    if (!texts) return NULL;
    size_t count = (size_t)PyTuple_Size(texts);
    Part *parts = NEW(Part, count + 1);
    PyObject *ends = parts ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(int64_t)))
                           : PyErr_NoMemory();
    Ids *ids = ends ? (Ids *)PyType_GenericAlloc(IdsType, 0) : NULL;
    bool done = ids != NULL;
    for (size_t at = 0; done && at < count; at++)
        done = parse_part(self, PyTuple_GetItem(texts, (Py_ssize_t)at), &parts[at], &copies);
    if (done) {
        Batch batch = {.parts = parts,
                       .count = count,
                       .threads = (size_t)threads,
                       .ends = (int64_t *)PyBytes_AsString(ends)};
        done = run_without_gil(self, &batch);
        ids->buffer = batch.ids;
    }
    PyObject *result = done ? PyTuple_Pack(2, ids, ends) : NULL;
    Py_XDECREF((PyObject *)ids);
    Py_XDECREF(ends);
    Py_XDECREF(copies);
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
    Ids *new_ids = new_ends ? (Ids *)PyType_GenericAlloc(IdsType, 0) : NULL;
    if (new_ids) {
        PyThreadState *thread = ids.len > SHORT_TEXT ? PyEval_SaveThread() : NULL;
        bool done = sample_all((Engine *)object, (Dropout){chance, seed, stride}, &ids, &ends,
                               &new_ids->buffer, (int64_t *)PyBytes_AsString(new_ends));
        if (thread) PyEval_RestoreThread(thread);
        result = done ? PyTuple_Pack(2, new_ids, new_ends) : PyErr_NoMemory();
    }
    Py_XDECREF((PyObject *)new_ids);
    Py_XDECREF(new_ends);
    PyBuffer_Release(&ids);
    PyBuffer_Release(&ends);
    return result;
}

/* Ids from users: a list, or a row of integers such as a NumPy array. */

static bool copy_listed_ids(const Engine *self, PyObject *list, uint32_t *ids, size_t count) {
    PyObject **items = items_in_place(list);
    Layout known = layout; /* a copy stays in registers */
    uint32_t limit = self->model.vocabulary.texts.count;
    for (size_t at = 0; at < count; at++) {
        if (LIKELY(items)) {
            prefetch(items[MIN(at + AHEAD, count - 1)]);
            if (LIKELY(number_in_place(&known, items[at], &ids[at]) && ids[at] < limit)) continue;
        }
        if (!parse_id(self, PyList_GetItem(list, (Py_ssize_t)at), &ids[at])) return false;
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
        case 'L': COPY(unsigned long); /* NumPy's uint32, on Windows */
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
    *count = !parsed ? 0 : (size_t)(is_list ? PyList_Size(given) : row.shape[0]);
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

static PyObject *new_span_list(const Span *spans, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count), *end = NULL;
    PyObject **items = list ? items_in_place(list) : NULL;
    for (size_t at = 0; list && at < count; at++) {
        bool adjoins = at && spans[at].start == spans[at - 1].end;
        PyObject *start = adjoins ? Py_NewRef(end) : PyLong_FromSize_t(spans[at].start);
        end = PyLong_FromSize_t(spans[at].end);
        PyObject *span = start && end ? PyTuple_Pack(2, start, end) : NULL;
        Py_XDECREF(start);
        Py_XDECREF(end);
        if (span) {
            PyObject_GC_UnTrack(span); /* as the collector would, the first time it looked */
            put_item(list, items, at, span);
        } else {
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

static PyObject *engine_name(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyUnicode_FromString("c");
}

static PyMethodDef engine_methods[] = {
    {"encode", engine_encode, METH_O, NULL},
    {"encode_batch", engine_encode_batch, METH_VARARGS, NULL},
    {"sample", engine_sample, METH_VARARGS, NULL},
    {"decode", engine_decode, METH_VARARGS, NULL},
    {"spans", engine_spans, METH_VARARGS, NULL},
    {"analyze", (PyCFunction)(void (*)(void))engine_analyze, METH_FASTCALL, NULL},
    {"read", engine_read, METH_O, NULL},
    {"remembers", engine_remembers, METH_O, NULL},
    {0}};

PyType_Spec engine_spec = {
    .name = "morphpiece._kernel.Engine",
    .basicsize = sizeof(Engine),
    .flags = TYPE_FLAGS,
    .slots =
        (PyType_Slot[]){{Py_tp_new, engine_new},
                        {Py_tp_dealloc, engine_free},
                        {Py_tp_getset, (PyGetSetDef[]){{.name = "name", .get = engine_name}, {0}}},
                        {Py_tp_methods, engine_methods},
                        {0}}};
