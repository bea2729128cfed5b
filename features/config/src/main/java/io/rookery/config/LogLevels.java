package io.rookery.config;

import java.util.SortedMap;

/**
 * The levels of the process's loggers. SLF4J cannot change them, so a program that knows its logging library offers
 * this as a service, for {@link java.util.ServiceLoader}.
 */
public interface LogLevels {
    /** The name of the logger that all others inherit from. */
    String ROOT = "root";

    /** Kafka's levels. */
    enum Level {
        TRACE,
        DEBUG,
        INFO,
        WARN,
        ERROR,
        FATAL
    }

    /** Every logger by name, with its own or its inherited level. */
    SortedMap<String, Level> levels();

    void set(String logger, Level level);

    /** Makes the logger inherit its level. */
    void unset(String logger);
}
