package io.rookery.cli.console;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** One line for each event. A stack trace follows indented, so nothing in it can pass for an event. */
final class LogLine extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @Override
    public String doLayout(ILoggingEvent event) {
        String source = event.getLoggerName().substring(event.getLoggerName().lastIndexOf('.') + 1);
        var text = new StringBuilder("%s %-5s %s: %s\n"
                .formatted(
                        TIME.format(event.getInstant()),
                        event.getLevel(),
                        source,
                        Printable.line(String.valueOf(event.getFormattedMessage()))));
        IThrowableProxy fault = event.getThrowableProxy();
        if (fault != null) {
            ThrowableProxyUtil.asString(fault)
                    .lines()
                    .forEach(line ->
                            text.append("    ").append(Printable.line(line)).append('\n'));
        }
        return text.toString();
    }
}
