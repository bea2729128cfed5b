package io.rookery.protocol.oracle;

import static io.rookery.protocol.oracle.Reflection.call;

import io.rookery.protocol.message.Api;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** The message classes of one release of kafka-clients. */
record KafkaRelease(ClassLoader loader) {
    static KafkaRelease onClassPath() {
        return new KafkaRelease(KafkaRelease.class.getClassLoader());
    }

    /** The jar that the build copies, apart from all else but the logging facade. */
    static KafkaRelease newer() {
        try {
            URL jar = Path.of("target", "oracle", "newer-kafka-clients.jar")
                    .toRealPath()
                    .toUri()
                    .toURL();
            URL logging = Logger.class.getProtectionDomain().getCodeSource().getLocation();
            return new KafkaRelease(new URLClassLoader(new URL[] {jar, logging}, ClassLoader.getPlatformClassLoader()));
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }

    /** The stable versions; none if the release lacks the API. */
    List<Integer> versions(Api api) {
        return type(api).stream()
                .flatMap(type -> IntStream.rangeClosed((short) call(type, "lowestSupportedVersion"), (short)
                                call(type, "highestSupportedVersion", false))
                        .boxed())
                .toList();
    }

    /** Calls a method of Kafka's description of the API. */
    Object ask(Api api, String method, Object... arguments) {
        return call(type(api).orElseThrow(), method, arguments);
    }

    Object create(String className, Object... arguments) {
        return Reflection.create(load(className), arguments);
    }

    Object[] constants(String enumName) {
        return load(enumName).getEnumConstants();
    }

    Object accessor(ByteBuffer bytes) {
        return create("protocol.ByteBufferAccessor", bytes);
    }

    byte[] write(Object message, short version) {
        Object cache = create("protocol.ObjectSerializationCache");
        var bytes = ByteBuffer.allocate((int) call(message, "size", cache, version));
        call(message, "write", accessor(bytes), cache, version);
        return bytes.array();
    }

    Object read(Object emptyMessage, ByteBuffer bytes, short version) {
        call(emptyMessage, "read", accessor(bytes), version);
        return emptyMessage;
    }

    private Optional<Object> type(Api api) {
        return Stream.of(constants("message.ApiMessageType"))
                .filter(type -> (short) call(type, "apiKey") == api.key())
                .findFirst();
    }

    private Class<?> load(String className) {
        return Reflection.load(loader, "org.apache.kafka.common." + className);
    }
}
