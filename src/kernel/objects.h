/* Python's strings, lists and ints, read in place.
 *
 * The stable ABI hides where they keep their content: it copies a string, and takes a call for each
 * item and each int. So in the versions of Python whose layout is known, and once sample objects
 * have borne it out, we read it directly. Any other version, and any subclass, takes those calls.
 */
#pragma once

#include "binding.h"

/* The types are NULL where the layout is not known, so that no object has them. */
typedef struct {
    const PyTypeObject *string, *list, *integer;
    size_t ascii_start, wide_start; /* of a string's characters */
    size_t size_mask, one_digit;    /* tell a positive int of one digit */
} Layout;

typedef struct {
    PyVarObject head;
    PyObject **items;
} ListLayout;

typedef struct {
    PyObject head;
    size_t size;
    uint32_t first_digit;
} IntegerLayout;

typedef struct {
    PyObject head;
    Py_ssize_t length, hash;
    unsigned interned : 2, width : 3, is_compact : 1, is_ascii : 1;
} StringLayout;

extern Layout layout;

/* False on an error. */
bool learn_layout(void);

/* Each of these gives NULL or false where the stable ABI must be asked. */

static inline PyObject **items_in_place(PyObject *list) {
    return Py_TYPE(list) == layout.list ? ((ListLayout *)list)->items : NULL;
}

static inline bool number_in_place(const Layout *known, PyObject *object, uint32_t *number) {
    const IntegerLayout *integer = (IntegerLayout *)object;
    if (Py_TYPE(object) != known->integer || (integer->size & known->size_mask) != known->one_digit)
        return false;
    *number = integer->first_digit;
    return true;
}

static inline bool text_in_place(PyObject *object, Part *part) {
    const StringLayout *string = (StringLayout *)object;
    if (Py_TYPE(object) != layout.string || !string->is_compact) return false;
    size_t start = string->is_ascii ? layout.ascii_start : layout.wide_start;
    *part = (Part){string->is_ascii ? RAW_BYTES : (Encoding)string->width,
                   (const char *)object + start, (size_t)string->length};
    return true;
}

/* Fills a place of a new list, and takes the reference. */
static inline void put_item(PyObject *list, PyObject **items, size_t at, PyObject *item) {
    if (LIKELY(items))
        items[at] = item;
    else
        PyList_SetItem(list, (Py_ssize_t)at, item);
}
