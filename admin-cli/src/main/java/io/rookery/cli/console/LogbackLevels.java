package io.rookery.cli.console;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import io.rookery.config.LogLevels;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/** Lets clients read and set this process's log levels. A broker finds it as a service. */
public final class LogbackLevels implements LogLevels {
    private final LoggerContext loggers = (LoggerContext) LoggerFactory.getILoggerFactory();

    // Logback has no FATAL, and nothing is logged above ERROR, so FATAL and OFF are the same.
    @Override
    public SortedMap<String, Level> levels() {
        SortedMap<String, Level> levels = new TreeMap<>();
        for (Logger logger : loggers.getLoggerList()) {
            String level = logger.getEffectiveLevel().toString();
            levels.put(
                    logger.getName().equals(Logger.ROOT_LOGGER_NAME) ? ROOT : logger.getName(),
                    level.equals("OFF") ? Level.FATAL : Level.valueOf(level));
        }
        return levels;
    }

    @Override
    public void set(String logger, Level level) {
        loggers.getLogger(logger)
                .setLevel(ch.qos.logback.classic.Level.valueOf(level == Level.FATAL ? "OFF" : level.name()));
    }

    @Override
    public void unset(String logger) {
        loggers.getLogger(logger).setLevel(null);
    }
}
