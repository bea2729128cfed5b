package io.rookery.security.audit;

import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Auditor;
import io.rookery.network.Peer;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one line for each event, on a logger of its own. Any thread may call it, and none waits: lines are written by
 * a worker, and those past a minute's limit are only counted. Never pass it a secret.
 */
public final class AuditLog implements Auditor {
    private static final Logger LOG = LoggerFactory.getLogger("io.rookery.audit");
    private static final long PERIOD_MILLIS = 60_000;
    // Reached only while the log's reader is stuck.
    private static final int MAX_UNWRITTEN = 25_000;

    private enum Event {
        LOGIN_FAILED(1000, 100),
        DENIED(1000, 100),
        CHANGE(20_000, 10_000);

        private final int perPeriod;
        private final int perSource;

        Event(int perPeriod, int perSource) {
            this.perPeriod = perPeriod;
            this.perSource = perSource;
        }

        String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Scheduler scheduler;
    private final Consumer<String> sink;
    private final Map<Event, AuditRateLimit> limits = new EnumMap<>(Event.class);
    private final Queue<Supplier<String>> unwritten = new ArrayDeque<>();
    private boolean periodIsOpen;
    private boolean writing;

    public AuditLog(Scheduler scheduler) {
        this(scheduler, LOG::info);
    }

    public AuditLog(Scheduler scheduler, Consumer<String> sink) {
        this.scheduler = scheduler;
        this.sink = sink;
    }

    /**
     * Records a login or a TLS handshake that was refused.
     *
     * @param mechanism such as {@code PLAIN} or {@code TLS}
     * @param user the name that was claimed, or "" if there was none
     */
    public void loginFailed(Peer peer, String mechanism, String user, String reason) {
        add(
                Event.LOGIN_FAILED,
                peer.host(),
                () -> field("user", user) + origin(peer) + field("mechanism", mechanism) + field("reason", reason));
    }

    @Override
    public void denied(RequestContext call, AclOperation operation, ResourceType resourceType, String name) {
        add(
                Event.DENIED,
                source(call),
                () -> sender(call) + " operation=" + operation + " resource=" + resourceType + field("name", name));
    }

    public void deniedOverHttp(Peer peer, Principal principal) {
        add(
                Event.DENIED,
                peer.host() + " " + principal,
                () -> field("principal", principal.toString()) + origin(peer)
                        + " request=GET operation=DESCRIBE resource=CLUSTER"
                        + field("name", ResourceType.CLUSTER_NAME));
    }

    @Override
    public void changed(RequestContext call, AuditEntry entry) {
        ErrorCode outcome = entry.outcome();
        List<String> details = entry.details();
        add(Event.CHANGE, source(call), () -> {
            var line = new StringBuilder(sender(call));
            for (int index = 0; index < details.size(); index += 2) {
                line.append(field(details.get(index), details.get(index + 1)));
            }
            return line + " outcome=" + (outcome == ErrorCode.NONE ? "OK" : outcome);
        });
    }

    private synchronized void add(Event event, String source, Supplier<String> fields) {
        if (!periodIsOpen) {
            periodIsOpen = true;
            scheduler.after(PERIOD_MILLIS, this::endPeriod);
        }
        AuditRateLimit limit =
                limits.computeIfAbsent(event, kind -> new AuditRateLimit(kind.perPeriod, kind.perSource));
        if (unwritten.size() < MAX_UNWRITTEN && limit.take(source)) {
            enqueue(() -> event.word() + fields.get());
        } else {
            limit.omit();
        }
    }

    private synchronized void endPeriod() {
        periodIsOpen = false;
        limits.forEach((event, limit) -> {
            long count = limit.renew();
            if (count > 0) {
                enqueue(() -> "omitted event=" + event.word() + " count=" + count);
            }
        });
    }

    private void enqueue(Supplier<String> line) {
        unwritten.add(line);
        if (!writing) {
            writing = true;
            scheduler.diskWorkers().execute(this::write);
        }
    }

    private void write() {
        for (Supplier<String> line = next(); line != null; line = next()) {
            sink.accept(line.get());
        }
    }

    private synchronized @Nullable Supplier<String> next() {
        writing = !unwritten.isEmpty();
        return unwritten.poll();
    }

    private static String source(RequestContext call) {
        return call.peer().host() + " " + call.principal();
    }

    private static String sender(RequestContext call) {
        return field("principal", call.principal().toString()) + origin(call.peer()) + " request="
                + call.header().api();
    }

    private static String origin(Peer peer) {
        return " host=" + peer.host() + " listener=" + peer.listener();
    }

    // A quotation mark inside the text would end the field, and let the rest pass for another.
    private static String field(String label, String text) {
        return " " + label + "=" + Quoting.quote(text.replace("'", "<U+0027>"));
    }
}
