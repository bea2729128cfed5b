package io.rookery.selector;

/** SQL's three-valued logic. */
enum SqlTruth {
    FALSE,
    UNKNOWN,
    TRUE;

    static SqlTruth of(boolean known) {
        return known ? TRUE : FALSE;
    }

    SqlTruth not() {
        return this == UNKNOWN ? UNKNOWN : of(this == FALSE);
    }
}
