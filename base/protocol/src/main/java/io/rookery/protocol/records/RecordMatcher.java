package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.search.AbstractSearchProcessorFactory;
import io.netty.buffer.search.SearchProcessor;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a record is one that somebody is looking for. All its conditions must hold. Texts are compared as
 * UTF-8, in a time that is linear in the record's size. It is immutable.
 */
public final class RecordMatcher {
    /** Matches every record. */
    public static final RecordMatcher ANY = new RecordMatcher(record -> true);

    private final Predicate<RecordCursor> condition;

    private RecordMatcher(Predicate<RecordCursor> condition) {
        this.condition = condition;
    }

    /** The key is exactly this. */
    public RecordMatcher withKey(String key) {
        ByteBuf wanted = utf8(key);
        return and(record -> wanted.equals(record.key()));
    }

    /** Some header is exactly {@code NAME=VALUE}; or, without the sign, has this name. */
    public RecordMatcher withHeader(String nameAndValue) {
        String[] parts = nameAndValue.split("=", 2);
        ByteBuf name = utf8(parts[0]);
        Optional<ByteBuf> value = parts.length > 1 ? Optional.of(utf8(parts[1])) : Optional.empty();
        return and(record -> anyHeader(
                record,
                header -> name.equals(header.name())
                        && (value.isEmpty() || value.get().equals(header.value()))));
    }

    /** The key, the value or a header's value contains this text, which is not empty. The case of A to Z does not count. */
    public RecordMatcher withText(String text) {
        byte[] folded = text.getBytes(StandardCharsets.UTF_8);
        for (int index = 0; index < folded.length; index++) {
            folded[index] = fold(folded[index]);
        }
        var searches = AbstractSearchProcessorFactory.newKmpSearchProcessorFactory(folded);
        return and(record -> contains(record.key(), searches.newSearchProcessor())
                || contains(record.value(), searches.newSearchProcessor())
                || anyHeader(record, header -> contains(header.value(), searches.newSearchProcessor())));
    }

    /** The cursor stands at the record, and is not a skimming one. */
    public boolean matches(RecordCursor record) {
        return condition.test(record);
    }

    private RecordMatcher and(Predicate<RecordCursor> more) {
        return new RecordMatcher(condition.and(more));
    }

    private static boolean anyHeader(RecordCursor record, Predicate<RecordHeader> wanted) {
        var found = new AtomicBoolean();
        record.forEachHeader(header -> {
            if (!found.get() && wanted.test(header)) {
                found.set(true);
            }
        });
        return found.get();
    }

    private static boolean contains(@Nullable ByteBuf bytes, SearchProcessor search) {
        return bytes != null && bytes.forEachByte(next -> search.process(fold(next))) >= 0;
    }

    private static byte fold(byte character) {
        return character >= 'A' && character <= 'Z' ? (byte) (character - 'A' + 'a') : character;
    }

    private static ByteBuf utf8(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.UTF_8));
    }
}
