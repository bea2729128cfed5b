package io.rookery.selector;

import io.rookery.protocol.records.RecordCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A filter in the language of docs/reference/filters.md. It is immutable, so threads may share it. */
public final class Selector {
    private final String text;
    private final SelectorCondition condition;
    private final SelectorFields.Names names;

    private Selector(String text, SelectorCondition condition, List<ByteSpan> headerNames) {
        this.text = text;
        this.condition = condition;
        names = new SelectorFields.Names(headerNames);
    }

    /**
     * Reads a filter, which may not be blank.
     *
     * @throws InvalidSelectorException with a message for whoever wrote the text
     */
    public static Selector parse(String text) {
        var parser = new SelectorParser(text);
        SelectorCondition condition = parser.filter();
        return new Selector(text, condition, parser.headerNames());
    }

    /** Tests the record that a cursor from {@link RecordCursor#open} is at. No key or header can make it fail. */
    public boolean matches(RecordCursor record) {
        var fields = new SelectorFields(names);
        record.visit(fields);
        return condition.test(fields) == SqlTruth.TRUE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Selector selector && text.equals(selector.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** The text as it was given. */
    @Override
    public String toString() {
        return text;
    }
}
