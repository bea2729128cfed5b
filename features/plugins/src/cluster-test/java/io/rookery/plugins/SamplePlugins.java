package io.rookery.plugins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.KafkaPrincipalBuilder;
import org.apache.kafka.common.security.auth.SaslAuthenticationContext;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.apache.kafka.common.security.plain.PlainAuthenticateCallback;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.apache.kafka.server.quota.ClientQuotaCallback;
import org.apache.kafka.server.quota.ClientQuotaEntity;
import org.apache.kafka.server.quota.ClientQuotaType;

/** Plug-ins against Kafka's interfaces. A broker makes them by their names, so they meet their test in static fields. */
public final class SamplePlugins {
    /** Each is an operation and a name, such as "READ orders". */
    static final Set<String> DENIED = new ConcurrentSkipListSet<>();

    static final List<String> SEEN = new CopyOnWriteArrayList<>();
    static final Map<String, KafkaMetric> METRICS = new ConcurrentHashMap<>();
    static final AtomicReference<CompletableFuture<Void>> READY = new AtomicReference<>();

    private SamplePlugins() {}

    static void reset() {
        DENIED.clear();
        SEEN.clear();
        METRICS.clear();
        READY.set(completedFuture(null));
    }

    /** A principal of a plug-in's own class. */
    static final class Member extends KafkaPrincipal {
        final String team;

        Member(String name, String team) {
            super("Member", name);
            this.team = team;
        }
    }

    /** Allows what is not denied, fails for the name "broken", and keeps ACLs that it does not use. */
    public static final class Rules implements Authorizer {
        private final List<AclBinding> acls = new ArrayList<>();

        @Override
        public void configure(Map<String, ?> settings) {
            SEEN.add("configured " + settings.get("broker.id") + " " + settings.get("authorizer.sample.url"));
        }

        @Override
        public Map<Endpoint, ? extends CompletionStage<Void>> start(AuthorizerServerInfo server) {
            return server.endpoints().stream()
                    .collect(Collectors.toMap(
                            endpoint -> endpoint,
                            endpoint -> endpoint.equals(server.interBrokerEndpoint())
                                    ? completedFuture(null)
                                    : READY.get()));
        }

        @Override
        public List<AuthorizationResult> authorize(AuthorizableRequestContext context, List<Action> actions) {
            if (context.principal() instanceof Member member) {
                SEEN.add("authorized " + member + " of " + member.team + " on " + context.listenerName());
            }
            if (actions.stream()
                    .anyMatch(action -> action.resourcePattern().name().equals("broken"))) {
                throw new NoSuchMethodError("broken");
            }
            return actions.stream()
                    .map(action -> DENIED.contains(action.operation() + " "
                                    + action.resourcePattern().name())
                            ? AuthorizationResult.DENIED
                            : AuthorizationResult.ALLOWED)
                    .toList();
        }

        @Override
        public List<? extends CompletionStage<AclCreateResult>> createAcls(
                AuthorizableRequestContext context, List<AclBinding> created) {
            acls.addAll(created);
            return Collections.nCopies(created.size(), completedFuture(AclCreateResult.SUCCESS));
        }

        @Override
        public List<? extends CompletionStage<AclDeleteResult>> deleteAcls(
                AuthorizableRequestContext context, List<AclBindingFilter> filters) {
            return filters.stream()
                    .map(filter -> {
                        List<AclBinding> matched = acls(filter);
                        acls.removeAll(matched);
                        return completedFuture(new AclDeleteResult(matched.stream()
                                .map(AclDeleteResult.AclBindingDeleteResult::new)
                                .toList()));
                    })
                    .toList();
        }

        @Override
        public List<AclBinding> acls(AclBindingFilter filter) {
            return acls.stream().filter(filter::matches).toList();
        }

        @Override
        public void close() {
            SEEN.add("closed");
        }
    }

    /** Both policies. */
    public static final class Policy implements CreateTopicPolicy, AlterConfigPolicy {
        @Override
        public void configure(Map<String, ?> settings) {
            if (settings.containsKey("sample.password")) {
                throw new IllegalArgumentException("Cannot log in with " + settings.get("sample.password"));
            }
        }

        @Override
        public void validate(CreateTopicPolicy.RequestMetadata request) {
            SEEN.add("%s %s %s %s %s"
                    .formatted(
                            request.topic(),
                            request.numPartitions(),
                            request.replicationFactor(),
                            request.replicasAssignments(),
                            request.configs()));
            if (request.topic().equals("broken")) {
                throw new IllegalStateException("hunter2");
            }
            if (request.topic().startsWith("bad")) {
                throw new PolicyViolationException("No bad names");
            }
        }

        @Override
        public void validate(AlterConfigPolicy.RequestMetadata request) {
            SEEN.add(request.resource().type() + " " + request.configs());
            if (request.configs().containsValue("-1")) {
                throw new PolicyViolationException("Nothing is kept for ever");
            }
        }

        @Override
        public void close() {}
    }

    /** Every user's password is its login module's option "word". A token is a user and a scope, with a dot between them. */
    public static final class Directory implements AuthenticateCallbackHandler {
        private String password;

        @Override
        public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> modules) {
            password = (String) modules.get(0).getOptions().get("word");
            SEEN.add(mechanism + " " + settings.get("sasl.enabled.mechanisms") + " "
                    + (settings.get("sasl.server.max.receive.size") instanceof Integer));
        }

        @Override
        public void handle(Callback[] callbacks) throws UnsupportedCallbackException, IOException {
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    if ("broken".equals(name.getDefaultName())) {
                        throw new IOException(password);
                    }
                    name.setName("broker");
                } else if (callback instanceof PasswordCallback asked) {
                    asked.setPassword(password.toCharArray());
                } else if (callback instanceof PlainAuthenticateCallback verdict) {
                    verdict.authenticated(password.equals(new String(verdict.password())));
                } else if (callback instanceof ScramCredentialCallback asked) {
                    asked.scramCredential(credential());
                } else if (callback instanceof OAuthBearerTokenCallback asked) {
                    asked.token(tokenOf("broker.brokers"));
                } else if (callback instanceof OAuthBearerValidatorCallback verdict) {
                    if (verdict.tokenValue().contains(".")) {
                        verdict.token(tokenOf(verdict.tokenValue()));
                    }
                } else {
                    throw new UnsupportedCallbackException(callback);
                }
            }
        }

        private org.apache.kafka.common.security.scram.ScramCredential credential() throws IOException {
            try {
                return new ScramFormatter(ScramMechanism.SCRAM_SHA_256).generateCredential(password, 4096);
            } catch (java.security.NoSuchAlgorithmException missing) {
                throw new IOException(missing);
            }
        }

        private static OAuthBearerToken tokenOf(String text) {
            String[] parts = text.split("\\.");
            return new BasicOAuthBearerToken(text, Set.of(parts[1]), Long.MAX_VALUE / 4, parts[0], null);
        }

        @Override
        public void close() {}
    }

    /** A user's team is its token's scope, or else its mechanism. It fails for the user "nobody". */
    public static final class Teams implements KafkaPrincipalBuilder {
        @Override
        public KafkaPrincipal build(AuthenticationContext context) {
            if (!(context instanceof SaslAuthenticationContext login)) {
                return KafkaPrincipal.ANONYMOUS;
            }
            String user = login.server().getAuthorizationID();
            if (user.equals("nobody")) {
                throw new IllegalStateException();
            }
            return new Member(
                    user,
                    login.server().getNegotiatedProperty("OAUTHBEARER.token") instanceof OAuthBearerToken token
                            ? String.join("+", token.scope())
                            : login.server().getMechanismName());
        }

        @Override
        public byte[] serialize(KafkaPrincipal principal) {
            throw new UnsupportedOperationException();
        }

        @Override
        public KafkaPrincipal deserialize(byte[] bytes) {
            throw new UnsupportedOperationException();
        }
    }

    /** A team shares the quota for writing that is stored for the user of its name. */
    public static final class TeamQuotas implements ClientQuotaCallback {
        private final Map<String, Double> limits = new HashMap<>();

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public Map<String, String> quotaMetricTags(ClientQuotaType type, KafkaPrincipal principal, String clientId) {
            return Map.of("team", principal instanceof Member member ? member.team : "");
        }

        @Override
        public Double quotaLimit(ClientQuotaType type, Map<String, String> tags) {
            return type == ClientQuotaType.PRODUCE ? limits.get(tags.get("team")) : null;
        }

        @Override
        public void updateQuota(ClientQuotaType type, ClientQuotaEntity entity, double limit) {
            limits.put(entity.configEntities().get(0).name(), limit);
        }

        @Override
        public void removeQuota(ClientQuotaType type, ClientQuotaEntity entity) {
            limits.remove(entity.configEntities().get(0).name());
        }

        @Override
        public boolean quotaResetRequired(ClientQuotaType type) {
            return false;
        }

        @Override
        @SuppressWarnings("removal")
        public boolean updateClusterMetadata(Cluster cluster) {
            SEEN.add("topics " + cluster.topics());
            return false;
        }

        @Override
        public void close() {}
    }

    /** Keeps the metrics by their names and tags. */
    public static final class Reporter implements MetricsReporter {
        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void init(List<KafkaMetric> metrics) {
            metrics.forEach(this::metricChange);
        }

        @Override
        public void metricChange(KafkaMetric metric) {
            METRICS.put(metric.metricName().name() + metric.metricName().tags(), metric);
        }

        @Override
        public void metricRemoval(KafkaMetric metric) {
            METRICS.remove(metric.metricName().name() + metric.metricName().tags());
        }

        @Override
        public void close() {
            SEEN.add("closed");
        }
    }
}
