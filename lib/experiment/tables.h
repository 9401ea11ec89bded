/* How a model hands over its own tables and files. It knows neither where they go nor whether it runs in a sweep. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* The recorder fills this in. Both calls do nothing if `err` holds a failure already, and return err->status. */
typedef struct sn_tables {
    void *context;
    /* A whole CSV table, such as "recall.csv". `header` is one line without its end, and each of the `rows` ends with
     * one; no field holds a line's end. A sweep puts its point in front of each row. It gets the header at every point,
     * since a point may lack the table or have other columns. */
    sn_status (*table)(void *context, const char *name, const char *header, const char *rows, sn_error *err);
    /* Appends to any other file, such as "pictures/given-3.png". A file ends when another begins or the model has
     * finished, and is dropped if the model fails first. NULL if such files are not wanted, which saves making them. */
    sn_status (*append)(void *context, const char *name, const void *bytes, size_t length, sn_error *err);
} sn_tables;
