package io.rookery.protocol.oracle;

import io.netty.buffer.Unpooled;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Message;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Rookery's messages with every field set at random, whatever versions it belongs to. */
record RandomMessages(RandomValues values) {
    Message of(Case which) {
        return (Message) value(which.ourClass());
    }

    private Object value(Type type) {
        if (type instanceof ParameterizedType list) {
            return values.list(() -> value(list.getActualTypeArguments()[0]));
        }
        Class<?> plain = (Class<?>) type;
        return values.of(plain).orElseGet(() -> switch (plain.getSimpleName()) {
            case "ErrorCode" -> values.error();
            case "Uuid" -> Uuid.random(values.random());
            case "Bytes" -> Bytes.wrap(values.bytes());
            case "Records" -> new Records.InBuffer(Unpooled.wrappedBuffer(values.bytes()));
            default -> struct(plain);
        });
    }

    private Object struct(Class<?> type) {
        Object builder = Reflection.call(type, "builder");
        for (RecordComponent field : type.getRecordComponents()) {
            if (!values.oneIn(5)) {
                boolean isNull = field.getAnnotatedType().isAnnotationPresent(Nullable.class) && values.oneIn(3);
                Reflection.call(builder, field.getName(), isNull ? null : value(field.getGenericType()));
            }
        }
        return Reflection.call(builder, "build");
    }
}
