package io.rookery.network.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.ConnectionLimits;
import io.rookery.network.NoFlowControl;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Samples;
import io.rookery.network.ScriptedSession;
import io.rookery.network.Session;
import io.rookery.network.pipeline.DisconnectLog;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.FetchRequest;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReservedSlotSessionTest {
    private final ConnectionQuotas quotas = new ConnectionQuotas(new DisconnectLog(() -> 0));
    private final Peer peer = new Peer("PLAIN", "127.0.0.1", new ManualLoop());

    @ParameterizedTest
    @ValueSource(ints = {2, -1})
    void aRequestThatIsReadBetweenAnEvictionAndItsCloseIsNotServed(int replicaId) {
        var reserve = ConnectionLimits.Reserve.builder()
                .slots(1)
                .listeners(Set.of("PLAIN"))
                .brokersOnly(false)
                .build();
        quotas.limit(ConnectionLimits.builder().total(0).reserve(reserve).build(), Map.of());
        var request = FetchRequest.builder().replicaId(replicaId).build();
        Session evicted = admit();
        Session successor = admit();

        assertThat(replyOf(evicted, request)).isInstanceOf(Reply.HangUp.class);
        assertThat(replyOf(successor, request)).isInstanceOf(Reply.Answer.class);
    }

    private Session admit() {
        var session = new ScriptedSession();
        session.script = (call, request) -> Samples.fetched();
        return new ReservedSlotSession(session, quotas.admit(peer, () -> {}).orElseThrow());
    }

    private Reply replyOf(Session session, FetchRequest request) {
        var call =
                new RequestContext(peer, Principal.ANONYMOUS, Samples.header(request, 0), 0, 0, 0, new NoFlowControl());
        return session.handle(call, request).toCompletableFuture().join();
    }
}
