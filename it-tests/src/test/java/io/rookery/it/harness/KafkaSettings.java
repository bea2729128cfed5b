package io.rookery.it.harness;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Asks Kafka 3.9's own classes what they make of settings. An empty answer means that Kafka throws. */
public final class KafkaSettings {
    private static final String LOG_CONFIG = "org.apache.kafka.storage.internals.log.LogConfig";
    private static final String BROKER_CONFIG = "kafka.server.KafkaConfig";
    private static final String PASSWORD = "org.apache.kafka.common.config.types.Password";
    private static final List<String> THROTTLES =
            List.of("leader.replication.throttled.replicas", "follower.replication.throttled.replicas");

    private final ClassLoader loader = RealKafka.classLoader();
    private final Map<String, String> file;
    private final Object broker;

    /** For a broker with this server.properties. */
    public KafkaSettings(Map<String, String> file) {
        this.file = file;
        broker = config(Map.of());
    }

    /** Each key with the name of its type, such as LONG. */
    public Map<String, String> topicKeys() {
        return types(call(type(LOG_CONFIG), "configKeys"));
    }

    public Map<String, String> brokerKeys() {
        return types(call(call(type(BROKER_CONFIG), "configDef"), "configKeys"));
    }

    /** The broker keys that can change while Kafka runs. */
    public Map<String, String> changeableKeys() {
        return types(call(module("kafka.server.DynamicConfig$Broker"), "configKeys"));
    }

    /** Kafka's own list of the keys that its parts follow while it runs. */
    public Set<String> dynamicKeys() {
        Object keys = call(module("kafka.server.DynamicBrokerConfig"), "AllDynamicConfigs");
        return new TreeSet<>(List.of(call(keys, "mkString", ",").toString().split(",")));
    }

    /** The broker keys that Kafka describes, each with the name of its type. */
    public Map<String, String> describedKeys() {
        Map<?, ?> keys = new HashMap<>((Map<?, ?>) call(call(type(BROKER_CONFIG), "configDef"), "configKeys"));
        keys.values().removeIf(key -> (boolean)
                reflect(() -> key.getClass().getField("internalConfig").get(key)));
        return types(keys);
    }

    /** As Kafka stores a password by default. */
    public String encrypt(String password, String secret) {
        return (String) call(encoder(secret), "encode", create(PASSWORD, password));
    }

    public Optional<String> decrypt(String stored, String secret) {
        return attempt(() -> (String) call(call(encoder(secret), "decode", stored), "value"));
    }

    /** Whether a request may store these overrides. */
    public boolean acceptsForTopic(Map<String, String> overrides) {
        return attempt(() -> {
                    call(
                            type(LOG_CONFIG),
                            "validate",
                            Map.of(),
                            properties(overrides),
                            call(broker, "extractLogConfigMap"),
                            false,
                            true);
                    return true;
                })
                .isPresent();
    }

    /** The values that a starting broker reads from these overrides. */
    public Optional<Map<String, String>> readTopic(Map<String, String> stored) {
        return attempt(() -> {
            Object handler = create("kafka.server.TopicConfigHandler", null, broker, null, null);
            THROTTLES.stream()
                    .filter(stored::containsKey)
                    .forEach(key -> call(handler, "parseThrottledPartitions", properties(stored), 1, key));
            Object log = call(type(LOG_CONFIG), "fromProps", call(broker, "extractLogConfigMap"), properties(stored));
            return values(call(log, "values"), stored.keySet());
        });
    }

    /** The values that a starting broker reads from what is stored for the cluster and for itself. */
    public Optional<Map<String, String>> readBroker(Map<String, String> cluster, Map<String, String> own) {
        return attempt(() -> {
            Object rules = module("kafka.server.DynamicBrokerConfig");
            call(rules, "validateConfigs", properties(cluster), false);
            call(rules, "validateConfigs", properties(own), true);
            // It applies the cluster's first, and drops them all if they do not stand alone.
            if (!cluster.isEmpty() && !own.isEmpty()) {
                config(cluster);
            }
            Map<String, String> both = new HashMap<>(cluster);
            both.putAll(own);
            Object config = config(both);
            Object defaults = call(config, "extractLogConfigMap");
            call(type(LOG_CONFIG), "validateBrokerLogConfigValues", defaults, false);
            create(LOG_CONFIG, defaults);
            return values(
                    call(module("kafka.server.DynamicConfig$Broker"), "validate", properties(both)), both.keySet());
        });
    }

    /** The value that Kafka reads if this line is added to its file. */
    public Optional<String> readFile(String key, String text) {
        return attempt(() ->
                values(call(config(Map.of(key, text)), "values"), Set.of(key)).get(key));
    }

    /** The quotas that Kafka reads from a user's node. */
    public Optional<Map<String, String>> readQuotas(Map<String, String> stored) {
        return attempt(() -> values(
                call(module("kafka.server.DynamicConfig$User"), "validate", properties(stored)), stored.keySet()));
    }

    /** A stored SCRAM credential, as Kafka would store it again. */
    public Optional<String> readCredential(String stored) {
        Class<?> credentials = type("org.apache.kafka.common.security.scram.internals.ScramCredentialUtils");
        return attempt(() ->
                (String) call(credentials, "credentialToString", call(credentials, "credentialFromString", stored)));
    }

    private Object encoder(String secret) {
        return call(
                type("org.apache.kafka.security.PasswordEncoder"),
                "encrypting",
                create(PASSWORD, secret),
                null,
                "AES/CBC/PKCS5Padding",
                128,
                4096);
    }

    private Object config(Map<String, String> overrides) {
        Properties all = properties(file);
        all.putAll(overrides);
        return call(type(BROKER_CONFIG), "fromProps", all, false);
    }

    private static Map<String, String> types(Object keys) {
        Map<String, String> types = new TreeMap<>();
        ((Map<?, ?>) keys)
                .forEach((name, key) ->
                        types.put(name.toString(), call(key, "type").toString()));
        return types;
    }

    private static Map<String, String> values(Object parsed, Set<String> keys) {
        Map<String, String> values = new TreeMap<>();
        for (String key : keys) {
            Object value = ((Map<?, ?>) parsed).get(key);
            values.put(
                    key,
                    value instanceof Collection<?> list
                            ? String.join(
                                    ",",
                                    list.stream()
                                            .map(entry -> entry.toString().trim())
                                            .filter(entry -> !entry.isEmpty())
                                            .toList())
                            : String.valueOf(value));
        }
        return values;
    }

    private static Properties properties(Map<String, String> texts) {
        var properties = new Properties();
        properties.putAll(texts);
        return properties;
    }

    private static <T> Optional<T> attempt(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (Refusal refusal) {
            return Optional.empty();
        }
    }

    private Class<?> type(String name) {
        return reflect(() -> loader.loadClass(name));
    }

    private Object module(String name) {
        return reflect(() -> type(name + "$").getField("MODULE$").get(null));
    }

    private Object create(String name, Object... arguments) {
        Constructor<?> constructor = fitting(Stream.of(type(name).getConstructors()), arguments);
        return reflect(() -> constructor.newInstance(arguments));
    }

    /** The target is a class for a static method. */
    private static Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof Class<?> itself ? itself : target.getClass();
        Method method = fitting(
                Stream.of(type.getMethods()).filter(each -> each.getName().equals(name)), arguments);
        return reflect(() -> method.invoke(target, arguments));
    }

    private static <E extends Executable> E fitting(Stream<E> candidates, Object[] arguments) {
        return candidates
                .filter(each -> each.getParameterCount() == arguments.length)
                .filter(each -> arguments.length == 0
                        || !(arguments[arguments.length - 1] instanceof Boolean)
                        || each.getParameterTypes()[arguments.length - 1] == boolean.class)
                .findFirst()
                .orElseThrow();
    }

    private interface Reflective<T> {
        T run() throws ReflectiveOperationException;
    }

    /** Kafka finds classes that settings name through the thread. */
    private static <T> T reflect(Reflective<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(null);
        try {
            return action.run();
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof Error broken) {
                throw broken;
            }
            throw new Refusal(thrown.getCause());
        } catch (ReflectiveOperationException broken) {
            throw new LinkageError("Kafka's classes are not as expected", broken);
        } finally {
            thread.setContextClassLoader(own);
        }
    }

    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(Throwable cause) {
            super(cause);
        }
    }
}
