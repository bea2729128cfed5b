package io.rookery.selector;

/**
 * A word or a symbol of a filter.
 *
 * @param text without its quotes
 * @param start its index in the filter
 */
record SelectorToken(Kind kind, String text, int start, int end) {
    enum Kind {
        NAME,
        QUOTED_NAME,
        KEYWORD,
        TEXT,
        NUMBER,
        OPERATOR,
        PUNCTUATION,
        END
    }

    /** Whether it is this keyword, in any letter case, or this symbol. */
    boolean is(String keywordOrSymbol) {
        return (kind == Kind.KEYWORD || kind == Kind.OPERATOR || kind == Kind.PUNCTUATION)
                && text.equalsIgnoreCase(keywordOrSymbol);
    }

    /** Whether it begins the name of a header or of the key. */
    boolean isField() {
        return kind == Kind.NAME || kind == Kind.QUOTED_NAME || is("KEY");
    }

    boolean isLiteral() {
        return kind == Kind.TEXT || kind == Kind.NUMBER || isBoolean();
    }

    boolean isBoolean() {
        return is("TRUE") || is("FALSE");
    }
}
