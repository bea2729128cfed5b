package io.rookery.plugins.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.plugin.PluginAuthorizer;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Rights;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.RequestContext;
import io.rookery.plugins.host.PluginHost;
import io.rookery.plugins.session.Decisions;
import io.rookery.plugins.session.Question;
import io.rookery.plugins.session.RequestRights;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.runtime.Stages;
import io.rookery.settings.NamedPlugin;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.network.ClientInformation;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's Authorizer. */
public final class AuthorizerAdapter implements PluginAuthorizer, Decisions {
    private static final Logger LOG = LoggerFactory.getLogger(AuthorizerAdapter.class);
    private static final short HEADER_VERSION = 1;

    private record ServerInfo(
            ClusterResource clusterResource,
            int brokerId,
            Collection<Endpoint> endpoints,
            Endpoint interBrokerEndpoint,
            Collection<String> earlyStartListeners)
            implements AuthorizerServerInfo {}

    private final NamedPlugin plugin;
    private final PluginInstances instances;
    private final PluginHost host;
    private final BrokerContext context;
    private final Supplier<List<io.rookery.protocol.Endpoint>> endpoints;
    private final RequestRights.Source source;
    private final Map<String, CompletionStage<Void>> readyByListener = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> allReady = new CompletableFuture<>();
    private volatile @Nullable Authorizer authorizer;

    public AuthorizerAdapter(
            NamedPlugin plugin, PluginInstances instances, Supplier<List<io.rookery.protocol.Endpoint>> endpoints) {
        this.plugin = plugin;
        this.instances = instances;
        this.endpoints = endpoints;
        host = instances.host();
        context = instances.context();
        source = new RequestRights.Source(this, host, context.metadata());
    }

    /** It does not wait until the authorizer is ready, which may first have to read a topic through one listener. */
    public void start() {
        Map<String, Endpoint> byListener = new LinkedHashMap<>();
        endpoints
                .get()
                .forEach(own -> byListener.put(
                        own.listener(),
                        new Endpoint(
                                own.listener(),
                                SecurityProtocol.valueOf(own.protocol().name()),
                                own.address().host(),
                                own.address().port())));
        var server = new ServerInfo(
                new ClusterResource(context.clusterId()),
                context.brokerId(),
                List.copyOf(byListener.values()),
                requireNonNull(byListener.get(context.settings().interBrokerListener())),
                List.of());
        instances.configure(plugin, Authorizer.class, instance -> {
            authorizer = instance;
            Map<Endpoint, ? extends CompletionStage<Void>> started = instance.start(server);
            byListener.forEach((listener, endpoint) -> {
                CompletionStage<Void> ready = started.get(endpoint);
                readyByListener.put(listener, ready == null ? completedFuture(null) : watch(listener, ready));
            });
            host.closeLater(instance);
        });
        Stages.all(readyByListener.values()).whenComplete((ready, failure) -> {
            if (failure == null) {
                allReady.complete(null);
            } else {
                allReady.completeExceptionally(failure);
            }
        });
    }

    @Override
    public Rights rightsOf(RequestContext request, @Nullable Rights earlier) {
        return new RequestRights(source, request, earlier);
    }

    @Override
    public CompletionStage<?> readyOn(String listener) {
        return readyByListener.getOrDefault(listener, allReady);
    }

    @Override
    public List<Boolean> decide(RequestContext call, List<Question> questions, boolean wanted) {
        return host.attempt(plugin, () -> ask(contextOf(call), questions, wanted))
                .orElseGet(() -> Collections.nCopies(questions.size(), false));
    }

    @Override
    public CompletionStage<Boolean> mayDescribeCluster(Peer peer, Principal principal) {
        var call = new RequestContext(
                peer, principal, new RequestHeader(Api.DESCRIBE_CLUSTER, 0, 0, ""), 0, 0, 0, new NoFlow());
        var question = new Question(
                io.rookery.protocol.acl.AclOperation.DESCRIBE,
                io.rookery.protocol.acl.ResourceType.CLUSTER,
                io.rookery.protocol.acl.ResourceType.CLUSTER_NAME);
        return readyOn(peer.listener())
                .handleAsync(
                        (ready, failure) -> failure == null
                                && decide(call, List.of(question), true).get(0),
                        threads());
    }

    @Override
    public CompletionStage<DescribeAclsResponse> describeAcls(Caller caller, DescribeAclsRequest request) {
        return CompletableFuture.supplyAsync(() -> acls().describe(request), threads());
    }

    @Override
    public CompletionStage<CreateAclsResponse> createAcls(Caller caller, CreateAclsRequest request) {
        return completedFuture(request)
                .thenComposeAsync(asked -> acls().create(() -> contextOf(caller.context()), asked), threads());
    }

    @Override
    public CompletionStage<DeleteAclsResponse> deleteAcls(Caller caller, DeleteAclsRequest request) {
        return completedFuture(request)
                .thenComposeAsync(asked -> acls().delete(() -> contextOf(caller.context()), asked), threads());
    }

    private CompletionStage<Void> watch(String listener, CompletionStage<Void> ready) {
        if (!ready.toCompletableFuture().isDone()) {
            LOG.info("Requests on listener {} wait until the authorizer is ready", listener);
        }
        return ready.whenComplete((done, failure) -> {
            if (failure != null) {
                host.failed(plugin, Stages.cause(failure));
                LOG.error(
                        "The authorizer has failed to start, so listener {} serves nobody. Cure that, and restart the broker.",
                        listener);
            }
        });
    }

    private List<Boolean> ask(AuthorizableRequestContext request, List<Question> questions, boolean wanted) {
        Authorizer asked = requireNonNull(authorizer);
        List<Action> actions = questions.stream()
                .filter(question -> question.name() != null)
                .map(question -> new Action(
                        operationOf(question),
                        new ResourcePattern(typeOf(question), question.name(), PatternType.LITERAL),
                        1,
                        true,
                        wanted))
                .toList();
        List<AuthorizationResult> results =
                actions.isEmpty() ? List.of() : asked.authorize(request, new ArrayList<>(actions));
        if (results.size() != actions.size()) {
            throw new IllegalStateException(
                    "It gave %d results for %d actions".formatted(results.size(), actions.size()));
        }
        var named = results.iterator();
        List<Boolean> answers = new ArrayList<>();
        for (Question question : questions) {
            AuthorizationResult result = question.name() == null
                    ? asked.authorizeByResourceType(request, operationOf(question), typeOf(question))
                    : named.next();
            answers.add(result == AuthorizationResult.ALLOWED);
        }
        return answers;
    }

    // Kafka's own class, to which some authorizers cast. It cannot name Rookery's own APIs, which pass for envelopes.
    private AuthorizableRequestContext contextOf(RequestContext call) throws UnknownHostException {
        int key = call.header().api().key();
        var header = new RequestHeaderData()
                .setRequestApiKey(ApiKeys.hasId(key) ? (short) key : ApiKeys.ENVELOPE.id)
                .setRequestApiVersion((short) call.version())
                .setClientId(requireNonNullElse(call.header().clientId(), ""))
                .setCorrelationId(call.header().correlationId());
        String listener = call.peer().listener();
        return new org.apache.kafka.common.requests.RequestContext(
                new org.apache.kafka.common.requests.RequestHeader(header, HEADER_VERSION),
                listener + "-" + call.peer().host(),
                KafkaValues.addressOf(call.peer()),
                KafkaValues.principalOf(call),
                new ListenerName(listener),
                KafkaValues.protocolOf(context.settings(), listener)
                        .orElse(
                                call.principal().equals(Principal.ANONYMOUS)
                                        ? SecurityProtocol.PLAINTEXT
                                        : SecurityProtocol.SSL),
                ClientInformation.EMPTY,
                context.settings().joinsBrokers(listener));
    }

    private AclCalls acls() {
        return new AclCalls(requireNonNull(authorizer), plugin, host);
    }

    private Executor threads() {
        return host.threads(PluginHost.Pool.CLIENTS);
    }

    private static AclOperation operationOf(Question question) {
        return AclOperation.fromCode(question.operation().code());
    }

    private static ResourceType typeOf(Question question) {
        return ResourceType.fromCode(question.type().code());
    }

    private static final class NoFlow implements FlowControl {
        @Override
        public void keep(long change) {
            // There is no connection.
        }

        @Override
        public void setMuted(boolean muted) {
            // There is no connection.
        }
    }
}
