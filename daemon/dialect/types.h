/* Column types, as DESCRIBE and typeof() print them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { TYPE_PLAIN, TYPE_ARRAY, TYPE_MAP, TYPE_STRUCT } TypeKind;

typedef struct Type {
    TypeKind kind;
    char *field;      /* its name, inside a struct */
    char *name;       /* of a plain type, in lower case, such as "decimal(10,2)" */
    GPtrArray *parts; /* the element; the key and the value; the fields */
} Type;

enum { TYPE_MAX_DEPTH = 100 };

/* NULL if the text is no whole type, or is nested deeper than TYPE_MAX_DEPTH. */
Type *type_parse(const char *text);
void type_free(Type *type);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, type_free)

/* Whether `test` holds for the type or for any type inside it. */
bool type_holds(const Type *type, bool (*test)(const Type *));

/* CHAR(n) and VARCHAR(n). */
bool type_is_bounded_text(const Type *type);
bool type_is_void(const Type *type);

/* As SQL, with bounded text and VOID as STRING. */
char *type_relaxed(const Type *type);

/* Whether two types hold the same values. Delta prints bounded text as `string`, and VOID is
 * copied as that. */
bool types_agree(const char *a, const char *b);
