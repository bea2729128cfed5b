package io.rookery.generator;

import java.util.Map;
import java.util.Optional;

/** A request or a response: its own fields, and the structures that they use. */
record MessageDefinition(Struct root, Map<String, Struct> nested) {
    boolean holdsRecords(Field field) {
        Struct struct = nested.get(field.type());
        return struct == null
                ? field.primitive().equals(Optional.of(Primitive.RECORDS))
                : struct.fields().stream().anyMatch(this::holdsRecords);
    }
}
