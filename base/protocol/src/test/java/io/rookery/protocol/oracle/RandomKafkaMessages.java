package io.rookery.protocol.oracle;

import static io.rookery.protocol.oracle.Reflection.call;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Kafka's messages with random content. What a version allows is learnt from Kafka alone: every value, null included,
 * is tried in every field, and stays if Kafka will write it.
 */
final class RandomKafkaMessages {
    private record Attempt(Method setter, boolean isNull) {}

    private final KafkaRelease kafka;
    private final short version;
    private final RandomValues values;
    private final boolean withUnknownTags;
    private final Set<Attempt> refused = new HashSet<>();
    private final Map<Class<?>, List<Method>> setters = new HashMap<>();

    RandomKafkaMessages(KafkaRelease kafka, short version, RandomValues values, boolean withUnknownTags) {
        this.kafka = kafka;
        this.version = version;
        this.values = values;
        this.withUnknownTags = withUnknownTags;
    }

    Object fill(Object struct) {
        for (Method setter : setters.computeIfAbsent(struct.getClass(), RandomKafkaMessages::settersOf)) {
            var attempt = new Attempt(setter, mayBeNull(setter.getParameterTypes()[0]) && values.oneIn(4));
            if (!values.oneIn(5) && !refused.contains(attempt)) {
                tryToSet(struct, attempt);
            }
        }
        if (withUnknownTags) {
            addUnknownTags(struct);
        }
        return struct;
    }

    void addUnknownTags(Object struct) {
        Object tags = call(struct, "unknownTaggedFields");
        for (int tag : List.of(99, 20_000)) {
            call(tags, "add", kafka.create("protocol.types.RawTaggedField", tag, values.bytes()));
        }
    }

    private void tryToSet(Object struct, Attempt attempt) {
        String setter = attempt.setter().getName();
        Object before = call(struct, Character.toLowerCase(setter.charAt(3)) + setter.substring(4));
        Type type = attempt.setter().getGenericParameterTypes()[0];
        boolean isError = type == short.class && setter.contains("Error");
        call(
                struct,
                setter,
                attempt.isNull() ? null : isError ? (Object) values.error().code() : value(type));
        try {
            kafka.write(struct, version);
        } catch (Reflection.CallFailed notInThisVersion) {
            refused.add(attempt);
            call(struct, setter, before);
        }
    }

    private Object value(Type type) {
        if (type instanceof ParameterizedType list) {
            return values.list(() -> value(list.getActualTypeArguments()[0]));
        }
        Class<?> plain = (Class<?>) type;
        return values.of(plain).orElseGet(() -> switch (plain.getSimpleName()) {
            case "byte[]" -> values.bytes();
            case "ByteBuffer" -> ByteBuffer.wrap(values.bytes());
            case "Uuid" ->
                Reflection.create(
                        plain, values.random().nextLong(), values.random().nextLong());
            case "BaseRecords" -> records(values.bytes());
            default ->
                Collection.class.isAssignableFrom(plain) ? keyedCollection(plain) : fill(Reflection.create(plain));
        });
    }

    private Object records(byte[] bytes) {
        return call(kafka.accessor(ByteBuffer.wrap(bytes)), "readRecords", bytes.length);
    }

    private Object keyedCollection(Class<?> type) {
        Type element = ((ParameterizedType) type.getGenericSuperclass()).getActualTypeArguments()[0];
        Object collection = Reflection.create(type);
        values.list(() -> value(element)).forEach(each -> call(collection, "add", each));
        return collection;
    }

    /** Kafka would write a null id in a version that lacks the field, but not put it in a keyed collection. */
    private static boolean mayBeNull(Class<?> type) {
        return !type.isPrimitive() && !type.getSimpleName().equals("Uuid");
    }

    private static List<Method> settersOf(Class<?> struct) {
        return Stream.of(struct.getMethods())
                .filter(method -> method.getName().startsWith("set") && method.getReturnType() == struct)
                .sorted(Comparator.comparing(Method::getName))
                .toList();
    }
}
