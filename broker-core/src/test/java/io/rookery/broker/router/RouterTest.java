package io.rookery.broker.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Auditor;
import io.rookery.api.route.Route;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Records;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.RequestHeader;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A request that reaches no handler must still give its pooled buffer back. */
class RouterTest {
    private static final int VERSION = 12;

    private final ByteBuf records = Unpooled.buffer().writeZero(100);

    @Test
    void aVersionThatIsSwitchedOffIsRefusedAndReleased() {
        Route produce = Route.withOwnReplies(Api.PRODUCE, ProduceRequest.class)
                .openToAll()
                .notAudited()
                .handledBy((caller, request) -> fail("The handler was reached"))
                .behindFeatureSwitchFrom(VERSION);

        assertThat(produceThrough(List.of(produce))).isEqualTo(new Reply.HangUp("PRODUCE 12 is switched off"));
        assertThat(records.refCnt()).isZero();
    }

    @Test
    void anApiWithoutARouteIsRefusedAndReleased() {
        assertThat(produceThrough(List.of())).isEqualTo(new Reply.HangUp("PRODUCE is not served"));
        assertThat(records.refCnt()).isZero();
    }

    private Reply produceThrough(List<Route> routes) {
        var partition = new ProduceRequest.Partition(0, new Records.InBuffer(records));
        ProduceRequest request = ProduceRequest.builder()
                .topicData(List.of(new ProduceRequest.Topic("orders", Uuid.ZERO, List.of(partition))))
                .build();
        var context = new RequestContext(
                new Peer("PLAINTEXT", "127.0.0.1", Runnable::run),
                Principal.ANONYMOUS,
                new RequestHeader(Api.PRODUCE, VERSION, 0, "test"),
                0,
                0,
                records.readableBytes(),
                new Unused());
        return new Router(routes, new FeatureState(), Optional.empty(), new Unused(), (cluster, broker) -> true)
                .newSession()
                .handle(context, request)
                .toCompletableFuture()
                .join();
    }

    private record Unused() implements Auditor, FlowControl {
        @Override
        public void denied(RequestContext request, AclOperation operation, ResourceType type, String name) {}

        @Override
        public void changed(RequestContext request, AuditEntry entry) {}

        @Override
        public void keep(long change) {}

        @Override
        public void setMuted(boolean muted) {}
    }
}
