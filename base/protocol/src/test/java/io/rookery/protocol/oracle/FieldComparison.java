package io.rookery.protocol.oracle;

import static io.rookery.protocol.oracle.Reflection.call;
import static org.assertj.core.api.Assertions.fail;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares one of Rookery's messages with one of Kafka's, field by field and by name. */
final class FieldComparison {
    /** Kafka carries these as unknown tags, which the comparison of the bytes covers. */
    private static final Set<String> OWN_TAGGED_FIELDS = Set.of(
            "minimumIsr",
            "isPreview",
            "eligibleReplicas",
            "lastEligibleReplicas",
            "refusalReason",
            "withHistory",
            "throttleBytesPerSecond",
            "withHealing",
            "heals",
            "drainedBrokers",
            "logTopicId",
            "highestEpoch",
            "strayLogs",
            "restoredId",
            "coordination",
            "isFull",
            "withOwnApis",
            "ownApiKeys",
            "impairedReplicas",
            "hasRoomAgain",
            "releasedHolds",
            "reportNumber");

    private static final Map<String, String> RENAMED_AFTER_3_9 = Map.of(
            "generationId",
            "generationIdOrMemberEpoch",
            "configResources",
            "clientMetricsResources",
            "resourceName",
            "name");

    private FieldComparison() {}

    static void assertSame(String path, @Nullable Object ours, @Nullable Object theirs) {
        if (ours instanceof List<?> list && theirs instanceof Collection<?> collection) {
            assertEqual(path + ".size", list.size(), collection.size());
            Iterator<?> each = collection.iterator();
            list.forEach(element -> assertSame(path + "[]", element, each.next()));
        } else if (ours instanceof Record struct && theirs != null && Reflection.has(ours, "toBuilder")) {
            assertSameFields(path, struct, theirs);
        } else {
            assertEqual(path, plain(ours), plain(theirs));
        }
    }

    private static void assertSameFields(String path, Record ours, Object theirs) {
        Object ourDefaults = call(call(ours.getClass(), "builder"), "build");
        Object theirDefaults = Reflection.create(theirs.getClass());
        for (RecordComponent field : ours.getClass().getRecordComponents()) {
            String name = field.getName();
            Object value = call(ours, name);
            if (OWN_TAGGED_FIELDS.contains(name)) {
                continue;
            }
            String theirName = Reflection.has(theirs, name) ? name : RENAMED_AFTER_3_9.getOrDefault(name, name);
            if (!Reflection.has(theirs, theirName)) {
                assertEqual(path + "." + name + ", which this release lacks,", value, call(ourDefaults, name));
            } else if (!isNullForEmptyDefault(value, call(theirs, theirName), call(theirDefaults, theirName))) {
                assertSame(path + "." + name, value, call(theirs, theirName));
            }
        }
    }

    // Where a version lacks a nullable field, Kafka often has the empty value and Rookery null. A field that is on the
    // wire cannot hide behind this, because the bytes are compared too.
    private static boolean isNullForEmptyDefault(
            @Nullable Object ours, @Nullable Object theirs, @Nullable Object theirDefault) {
        boolean isEmpty = "".equals(theirs) || (theirs instanceof Collection<?> elements && elements.isEmpty());
        return ours == null && isEmpty && theirs.equals(theirDefault);
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof ErrorCode error) {
            return error.code();
        } else if (value instanceof Bytes bytes) {
            return bytes.asBuffer().nioBuffer();
        } else if (value instanceof Records.InBuffer records) {
            return records.buffer().nioBuffer();
        } else if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        }
        return switch (value == null ? "" : value.getClass().getSimpleName()) {
            case "Uuid" -> value.toString();
            case "MemoryRecords" -> call(value, "buffer");
            default -> value;
        };
    }

    private static void assertEqual(String path, @Nullable Object ours, @Nullable Object expected) {
        if (!Objects.equals(ours, expected)) {
            fail("%s is <%s>, but should be <%s>", path, ours, expected);
        }
    }
}
