package io.rookery.generator;

import java.util.Locale;

/** One definition file. */
record ApiDefinition(
        String name,
        int key,
        Versions versions,
        Versions flexible,
        MessageDefinition request,
        MessageDefinition response) {
    String constantName() {
        return name.replaceAll("(?<=[a-z])(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
    }
}
