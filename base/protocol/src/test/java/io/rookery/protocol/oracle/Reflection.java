package io.rookery.protocol.oracle;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls by name, for classes that are generated or that come from another class loader. */
final class Reflection {
    private static final ClassValue<Map<String, List<Method>>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
            return Stream.of(type.getMethods()).collect(Collectors.groupingBy(Method::getName));
        }
    };

    /** The code that was called threw. */
    static final class CallFailed extends RuntimeException {
        private static final long serialVersionUID = 1;

        CallFailed(ReflectiveOperationException failure) {
            super(Objects.requireNonNullElse(failure.getCause(), failure));
        }
    }

    private Reflection() {}

    static boolean has(Object target, String method) {
        return METHODS.get(target.getClass()).containsKey(method);
    }

    /** A target that is a class stands for its static methods. */
    static @Nullable Object call(Object target, String name, @Nullable Object... arguments) {
        Class<?> type = target instanceof Class<?> named ? named : target.getClass();
        for (Method method : METHODS.get(type).getOrDefault(name, List.of())) {
            if (accepts(method, arguments)) {
                try {
                    return method.invoke(target, arguments);
                } catch (ReflectiveOperationException failure) {
                    throw new CallFailed(failure);
                }
            }
        }
        throw new AssertionError(type + " has no " + name + " for " + Arrays.toString(arguments));
    }

    static Object create(Class<?> type, @Nullable Object... arguments) {
        for (Constructor<?> constructor : type.getConstructors()) {
            if (accepts(constructor, arguments)) {
                try {
                    return constructor.newInstance(arguments);
                } catch (ReflectiveOperationException failure) {
                    throw new CallFailed(failure);
                }
            }
        }
        throw new AssertionError(type + " has no constructor for " + Arrays.toString(arguments));
    }

    static Class<?> load(ClassLoader loader, String name) {
        try {
            return loader.loadClass(name);
        } catch (ClassNotFoundException missing) {
            throw new AssertionError(missing);
        }
    }

    private static boolean accepts(Executable callee, @Nullable Object[] arguments) {
        Class<?>[] types = callee.getParameterTypes();
        boolean fits = types.length == arguments.length;
        for (int i = 0; fits && i < types.length; i++) {
            Class<?> boxed = types[i].isPrimitive()
                    ? MethodType.methodType(types[i]).wrap().returnType()
                    : types[i];
            fits = arguments[i] == null || boxed.isInstance(arguments[i]);
        }
        return fits;
    }
}
