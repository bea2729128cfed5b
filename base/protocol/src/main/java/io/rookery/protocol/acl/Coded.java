package io.rookery.protocol.acl;

import java.util.Optional;
import java.util.stream.Stream;

/** A constant that travels as one byte. */
public interface Coded {
    /** In a filter, the code that matches every constant. */
    byte ANY = 1;

    byte code();

    static <T extends Coded> Optional<T> find(T[] constants, byte code) {
        return Stream.of(constants).filter(constant -> constant.code() == code).findFirst();
    }
}
