package io.rookery.cli.console;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.spi.FilterReply;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the log to standard error. Logback finds this as a service, and then parses no configuration file. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final String OURS = "io.rookery";

    public static void showOnlyTrouble() {
        ((LoggerContext) LoggerFactory.getILoggerFactory()).getLogger(OURS).setLevel(Level.WARN);
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(standardError(loggers));
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.ERROR);
        loggers.getLogger(OURS).setLevel(Level.INFO);
        // These clients log each retry. What comes of their failures is reported by the code that uses them.
        for (String client : List.of("org.apache.zookeeper", "org.apache.curator", "org.apache.kafka")) {
            loggers.getLogger(client).setLevel(Level.OFF);
        }
        loggers.getLogger("org.apache.zookeeper.server").setLevel(Level.ERROR);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static ConsoleAppender<ILoggingEvent> standardError(LoggerContext loggers) {
        var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
        encoder.setLayout(new LogLine());
        encoder.setCharset(StandardCharsets.UTF_8);
        var appender = new ConsoleAppender<ILoggingEvent>();
        appender.setContext(loggers);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.addFilter(new WithoutS3Client());
        appender.start();
        return appender;
    }

    /** The S3 client logs session tokens and whole requests, so no level that a client sets may let it through. */
    static final class WithoutS3Client extends Filter<ILoggingEvent> {
        @Override
        public FilterReply decide(ILoggingEvent event) {
            String logger = event.getLoggerName();
            return logger.startsWith("software.amazon.") || logger.startsWith("io.netty.handler.logging.")
                    ? FilterReply.DENY
                    : FilterReply.NEUTRAL;
        }
    }
}
