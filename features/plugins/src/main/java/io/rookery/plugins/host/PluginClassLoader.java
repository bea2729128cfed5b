package io.rookery.plugins.host;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prefers the plug-ins' jars to the broker's, so that a plug-in has its own versions of libraries. What it must share
 * with the broker is the exception: Java's classes, Kafka's interfaces, and logging.
 */
final class PluginClassLoader extends URLClassLoader {
    private static final List<String> SHARED = List.of(
            "java.",
            "javax.",
            "jdk.",
            "org.w3c.",
            "org.xml.",
            "org.ietf.",
            "org.apache.kafka.",
            "org.slf4j.",
            "io.rookery.");

    static {
        registerAsParallelCapable();
    }

    PluginClassLoader(List<URL> jars, ClassLoader parent) {
        super("plugins", jars.toArray(URL[]::new), parent);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (isShared(name)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            if (known != null) {
                return known;
            }
            return findResource(fileOf(name)) == null ? super.loadClass(name, resolve) : findClass(name);
        }
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL own = isShared(name.replace('/', '.')) ? null : findResource(name);
        return own == null ? super.getResource(name) : own;
    }

    static String fileOf(String className) {
        return className.replace('.', '/') + ".class";
    }

    private static boolean isShared(String name) {
        return SHARED.stream().anyMatch(name::startsWith);
    }
}
