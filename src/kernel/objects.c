#include "objects.h"

/* Raise it once the tests pass on a later version, whose headers show the same layout. */
enum { FIRST_UNKNOWN_VERSION = 0x03100000, VERSION_3_12 = 0x030C0000 };

Layout layout;

static bool reads_text(PyObject *string, Encoding encoding, const void *codes) {
    Part part;
    return text_in_place(string, &part) && part.encoding == encoding && part.length == 2 &&
           memcmp(part.data, codes, 2 * MAX(encoding, 1)) == 0;
}

/* A build for debugging, or another implementation, may differ from what its version says. */
static bool reads_samples(PyObject *list) {
    PyObject **items = items_in_place(list);
    uint32_t number;
    return reads_text(PyList_GetItem(list, 0), RAW_BYTES, "ab") &&
           reads_text(PyList_GetItem(list, 1), LATIN1, (uint8_t[]){'a', 0xE9}) &&
           reads_text(PyList_GetItem(list, 2), UCS2, (uint16_t[]){'a', 0x151}) &&
           reads_text(PyList_GetItem(list, 3), UCS4, (uint32_t[]){'a', 0x1F600}) &&
           number_in_place(&layout, PyList_GetItem(list, 4), &number) && number == 70000 &&
           !number_in_place(&layout, PyList_GetItem(list, 5), &number) &&
           !number_in_place(&layout, PyList_GetItem(list, 6), &number) && items &&
           items[6] == PyList_GetItem(list, 6);
}

bool learn_layout(void) {
    const char *choice = getenv("MORPHPIECE_IN_PLACE");
    bool is_known = Py_Version < FIRST_UNKNOWN_VERSION && sizeof(PyObject) == 16;
    if (!is_known || (choice && strcmp(choice, "off") == 0)) return true;
    PyObject *samples = Py_BuildValue("[ssssiiL]", "ab", "a\xC3\xA9", "a\xC5\x91",
                                      "a\xF0\x9F\x98\x80", 70000, -70000, 1LL << 40);
    if (!samples) return false;
    /* Python 3.12 took `wchar_t` out of strings, and put three flags below an int's size. */
    layout = Py_Version < VERSION_3_12
                 ? (Layout){&PyUnicode_Type, &PyList_Type, &PyLong_Type, 48, 72, SIZE_MAX, 1}
                 : (Layout){&PyUnicode_Type, &PyList_Type, &PyLong_Type, 40, 56, ~(size_t)4, 8};
    if (!reads_samples(samples)) layout = (Layout){0};
    Py_DECREF(samples);
    return true;
}
