/* The type Engine, which runs a tokenizer. */
#pragma once

#include "binding.h"
#include "decode.h"
#include "encode.h"

typedef struct {
    PyObject_HEAD
    Pool pool;
    Model model;
    Keeper keeper;
    /* These are used only under the GIL. */
    Encoder *encoder;
    Decoder *decoder;
    PyObject **integers, **names; /* of ids and of morphemes, each made when it is first wanted */
} Engine;

/* In binding_words.c */
uint32_t plain_letter(uint32_t code);
PyObject *engine_analyze(PyObject *self, PyObject *const *args, Py_ssize_t count);
PyObject *engine_read(PyObject *self, PyObject *word);
PyObject *engine_remembers(PyObject *self, PyObject *word);
