package io.rookery.plugins.host;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/** Reads which classes a class names in its code. Java looks for each only when that code first runs. */
final class ClassReferences {
    private static final int TEXT = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;

    private ClassReferences() {}

    /** The classes that the class names, and that those of them in the same jar name in turn. */
    static Set<String> reachableFrom(String className, ClassLoader loader) throws IOException {
        String jar = jarOf(className, loader);
        Set<String> found = new LinkedHashSet<>(Set.of(className));
        Queue<String> unread = new ArrayDeque<>(found);
        while (!unread.isEmpty()) {
            for (String name : of(unread.remove(), loader)) {
                if (found.add(name) && jarOf(name, loader).equals(jar)) {
                    unread.add(name);
                }
            }
        }
        return found;
    }

    static List<String> of(String className, ClassLoader loader) throws IOException {
        try (InputStream file = loader.getResourceAsStream(PluginClassLoader.fileOf(className))) {
            return file == null ? List.of() : read(new DataInputStream(new BufferedInputStream(file)));
        }
    }

    private static String jarOf(String className, ClassLoader loader) {
        String file = PluginClassLoader.fileOf(className);
        return String.valueOf(loader.getResource(file)).replace(file, "");
    }

    // The constant pool, as section 4.4 of the JVM's specification has it.
    private static List<String> read(DataInputStream file) throws IOException {
        file.skipNBytes(Long.BYTES);
        String[] texts = new String[file.readUnsignedShort()];
        List<Integer> classes = new ArrayList<>();
        int index = 1;
        while (index < texts.length) {
            int tag = file.readUnsignedByte();
            switch (tag) {
                case TEXT -> texts[index] = file.readUTF();
                case CLASS -> classes.add(file.readUnsignedShort());
                case LONG, DOUBLE -> file.skipNBytes(8);
                case 8, 16, 19, 20 -> file.skipNBytes(2);
                case 15 -> file.skipNBytes(3);
                default -> file.skipNBytes(4);
            }
            index += tag == LONG || tag == DOUBLE ? 2 : 1;
        }
        return classes.stream()
                .map(at -> texts[at])
                .filter(name -> !name.startsWith("["))
                .map(name -> name.replace('/', '.'))
                .toList();
    }
}
