package io.rookery.api.route;

import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.runtime.Quoting;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Who sent a request, and how. */
public final class Caller {
    private final RequestContext call;
    private final ClientConnection connection;
    private final Auditor auditor;
    private final @Nullable Rights rights;

    public Caller(RequestContext call, ClientConnection connection, @Nullable Rights rights, Auditor auditor) {
        this.auditor = auditor;
        this.rights = rights;
        this.call = call;
        this.connection = connection;
    }

    /** Null on a broker without an authorizer. */
    public @Nullable Rights rights() {
        return rights;
    }

    /** For a right that only a {@code TopicRule} or a {@code GroupRule} can tell is needed. A refusal is audited, and is an {@link ApiException}. */
    public void require(AclOperation operation, ResourceType type, String name) {
        if (rights == null) {
            return;
        }
        var access = new Access(call, rights, auditor);
        if (!access.allows(operation, type, name)) {
            throw new ApiException(
                    access.refusal(operation, type).code(),
                    "It needs a right on %s. %s".formatted(Quoting.quote(name), access.lacks(operation, type)));
        }
    }

    /**
     * Runs a step that may call {@link #require} or ask the {@link #rights}. If the authorizer is a plug-in, a right that it has not been asked about
     * ends the step, which runs again on the executor once the answer is there. So the step must be safe to repeat.
     */
    public <T> CompletionStage<T> withRights(Supplier<? extends CompletionStage<T>> step, Executor executor) {
        return rights instanceof BlockingRights blocking ? blocking.untilAnswered(step, executor) : step.get();
    }

    public int version() {
        return call.version();
    }

    public RequestContext context() {
        return call;
    }

    public String clientId() {
        return Objects.requireNonNullElse(call.header().clientId(), "");
    }

    public Principal principal() {
        return call.principal();
    }

    public String host() {
        return call.peer().host();
    }

    /** The name of the listener whose addresses it is told. */
    public String listener() {
        return call.peer().advertisedListener();
    }

    public int correlationId() {
        return call.header().correlationId();
    }

    public Executor loop() {
        return call.peer().loop();
    }

    public ClientConnection connection() {
        return connection;
    }

    Auditor auditor() {
        return auditor;
    }
}
