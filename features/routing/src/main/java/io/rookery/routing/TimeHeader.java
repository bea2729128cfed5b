package io.rookery.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.records.KeyAndHeaderVisitor;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.runtime.Quoting;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The headers by which a record names its own times. Of several with one name, the last counts. */
public enum TimeHeader {
    TTL("rookery-ttl-ms"),
    DELAY("rookery-delay-ms"),
    DELIVER_AT("rookery-deliver-at");

    private static final int MAX_VALUE_BYTES = 64;
    // Any two such numbers can be added.
    private static final int MAX_DIGITS = 18;

    private final String headerName;

    TimeHeader(String headerName) {
        this.headerName = headerName;
    }

    public String headerName() {
        return headerName;
    }

    /** The milliseconds that a value stands for, which are never negative. Empty if it is malformed. */
    public OptionalLong parse(String value) {
        if (!value.isEmpty()
                && value.length() <= MAX_DIGITS
                && value.chars().allMatch(each -> each >= '0' && each <= '9')) {
            return OptionalLong.of(Long.parseLong(value));
        }
        if (this != DELIVER_AT) {
            return OptionalLong.empty();
        }
        try {
            // Rounded up, so that nothing is early.
            Instant time = OffsetDateTime.parse(value).toInstant().plusNanos(999_999);
            return OptionalLong.of(Math.max(0, time.toEpochMilli()));
        } catch (DateTimeException | ArithmeticException malformed) {
            return OptionalLong.empty();
        }
    }

    boolean isIn(RecordCursor record) {
        return textIn(record).isPresent();
    }

    /** Empty if the record lacks the header, or has a malformed one from before its topic checked them. */
    OptionalLong millisIn(RecordCursor record) {
        return textIn(record).map(this::parse).orElse(OptionalLong.empty());
    }

    /** Why the header is malformed, if the record has it and it is. */
    Optional<String> faultIn(RecordCursor record) {
        return textIn(record)
                .filter(text -> parse(text).isEmpty())
                .map(text -> "Its header %s is %s, but it must be %s, written as text."
                        .formatted(
                                headerName,
                                Quoting.quote(text),
                                this == DELIVER_AT
                                        ? "milliseconds since 1970, or a time with its zone such as 2026-01-31T09:00:00Z"
                                        : "a number of milliseconds of up to 18 digits"));
    }

    private Optional<String> textIn(RecordCursor record) {
        var last = new LastValue(headerName);
        record.visit(last);
        return Optional.ofNullable(last.text);
    }

    /** A null value counts as an empty one, and a long one is cut to a length that is still malformed. */
    private static final class LastValue implements KeyAndHeaderVisitor {
        private final String name;
        private @Nullable String text;

        LastValue(String name) {
            this.name = name;
        }

        @Override
        public void key(ByteBuffer bytes, int at, int length) {}

        @Override
        public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
            if (nameLength == name.length() && isNameAt(bytes, nameAt)) {
                byte[] value = new byte[Math.max(0, Math.min(valueLength, MAX_VALUE_BYTES))];
                bytes.get(valueAt, value);
                text = new String(value, UTF_8);
            }
        }

        private boolean isNameAt(ByteBuffer bytes, int at) {
            for (int index = 0; index < name.length(); index++) {
                if (bytes.get(at + index) != name.charAt(index)) {
                    return false;
                }
            }
            return true;
        }
    }
}
