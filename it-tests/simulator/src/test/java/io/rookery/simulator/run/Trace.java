package io.rookery.simulator.run;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import io.rookery.protocol.ApiException;
import io.rookery.registry.RegistryException;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Listens to the log for exceptions that only a bug explains, and can print it with the simulated time. */
final class Trace extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final ch.qos.logback.classic.Logger logger =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.rookery");
    private final Simulation simulation;
    private final boolean prints;
    private @Nullable Violation bug;

    Trace(Simulation simulation, boolean prints) {
        this.simulation = simulation;
        this.prints = prints;
        setContext(logger.getLoggerContext());
        start();
        logger.addAppender(this);
        logger.setLevel(prints ? Level.DEBUG : Level.WARN);
    }

    void requireNoBug() {
        if (bug != null) {
            throw bug;
        }
    }

    @Override
    protected void append(ILoggingEvent event) {
        Optional<Throwable> cause = Optional.ofNullable((ThrowableProxy) event.getThrowableProxy())
                .map(proxy -> Stages.cause(proxy.getThrowable()));
        if (prints) {
            System.out.printf(
                    "%6d %-13s %s%s%n",
                    simulation.monotonicMillis(),
                    simulation.runningProcess(),
                    event.getFormattedMessage(),
                    cause.map(thrown -> ": " + thrown).orElse(""));
        }
        if (bug == null && cause.filter(Trace::isBug).isPresent()) {
            bug = new Violation("%s logged: %s", simulation.runningProcess(), event.getFormattedMessage());
            bug.initCause(cause.get());
        }
    }

    @Override
    public void close() {
        logger.detachAppender(this);
        logger.setLevel(null);
    }

    private static boolean isBug(Throwable thrown) {
        return Stream.of(
                        IOException.class,
                        UncheckedIOException.class,
                        ApiException.class,
                        StartupException.class,
                        RegistryException.class)
                .noneMatch(expected -> expected.isInstance(thrown));
    }
}
