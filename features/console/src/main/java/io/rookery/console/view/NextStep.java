package io.rookery.console.view;

import io.rookery.console.visitor.ConsoleException;
import org.jspecify.annotations.Nullable;

/**
 * Where a trace or an audit goes on. It starts at broker -1 with the cursor 0.
 *
 * @param cursor as text, since a JavaScript number would round it
 */
record NextStep(int broker, String cursor) {
    /** Null if the answer names no broker. */
    static @Nullable NextStep of(int broker, long cursor) {
        return broker < 0 ? null : new NextStep(broker, Long.toString(cursor));
    }

    long number() {
        try {
            return Long.parseLong(cursor);
        } catch (NumberFormatException malformed) {
            throw ConsoleException.invalid("The cursor is malformed. Start again.");
        }
    }
}
