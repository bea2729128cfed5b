package io.rookery.security;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.rookery.network.ClientSecurity;
import io.rookery.network.Transport;
import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.TestIssuer;
import io.rookery.protocol.Address;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A simulated cluster with the SASL listener OUT beside its plaintext one, an issuer, and all that security logs. */
final class LoginCluster implements AutoCloseable {
    static final String MODULES = "org.apache.kafka.common.security.";

    private static final int PORT = 9093;

    final SimulatedCluster cluster = new SimulatedCluster(3)
            .withoutReplicationSettings()
            .with("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,OUT:SASL_PLAINTEXT");
    final Simulation simulation = cluster.simulation;
    final TestIssuer issuer = new TestIssuer(simulation::wallMillis);

    private final Transport clients = cluster.network.transport("user", simulation.newScheduler());
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();
    private final List<Logger> loggers = Stream.of("audit", "security")
            .map(name -> (Logger) LoggerFactory.getLogger("io.rookery." + name))
            .toList();
    private final List<Level> levels = loggers.stream().map(Logger::getLevel).toList();

    LoginCluster() {
        for (int id = 1; id <= 3; id++) {
            String host = SimulatedCluster.host(id);
            cluster.with(
                    id,
                    "listeners",
                    "PLAINTEXT://%s:%d,OUT://%s:%d".formatted(host, SimulatedCluster.PORT, host, PORT));
        }
        cluster.network.serve("issuer", issuer::answer);
        log.start();
        for (Logger logger : loggers) {
            logger.setLevel(Level.DEBUG);
            logger.addAppender(log);
        }
    }

    /** It logs in at its first request, and again before its session ends. */
    RequestChannel connect(int broker, SaslMechanism mechanism, Supplier<ClientAuthenticator> logins) {
        return connect(broker, Optional.of(new ClientSecurity.Login(mechanism, host -> logins.get())));
    }

    RequestChannel connect(int broker, Optional<ClientSecurity.Login> login) {
        return clients.connect(
                new Address(SimulatedCluster.host(broker), PORT),
                new ClientSecurity(Optional.empty(), login),
                "test",
                30_000);
    }

    <R extends Response> R call(RequestChannel channel, Request<R> request) {
        return simulation.resultOf(channel.send(request, request.api().maxVersion()));
    }

    boolean isServed(RequestChannel channel) {
        return simulation.resultOf(
                channel.send(MetadataRequest.DEFAULT, 12).handle((answer, failure) -> failure == null));
    }

    String log() {
        simulation.runFor(100);
        return log.list.stream().map(ILoggingEvent::getFormattedMessage).collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        for (int index = 0; index < loggers.size(); index++) {
            loggers.get(index).detachAppender(log);
            loggers.get(index).setLevel(levels.get(index));
        }
    }
}
