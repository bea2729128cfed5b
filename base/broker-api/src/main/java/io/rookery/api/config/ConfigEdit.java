package io.rookery.api.config;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import org.jspecify.annotations.Nullable;

/** One step of a change. The value of a deletion is empty. */
public record ConfigEdit(Kind kind, String name, String value) {
    /** In the order of their numbers in a request. */
    public enum Kind {
        SET,
        DELETE,
        APPEND,
        SUBTRACT
    }

    public static ConfigEdit of(int operation, String name, @Nullable String value) {
        if (operation < 0 || operation >= Kind.values().length) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "There is no operation %d. Use 0 to set, 1 to delete, 2 to append or 3 to subtract."
                            .formatted(operation));
        }
        return of(Kind.values()[operation], name, value);
    }

    public static ConfigEdit of(Kind kind, String name, @Nullable String value) {
        if (kind == Kind.DELETE) {
            return new ConfigEdit(kind, name, "");
        }
        if (value == null) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "%s has no value. Give it one, or delete it.".formatted(Quoting.quote(name)));
        }
        return new ConfigEdit(kind, name, value.strip());
    }
}
