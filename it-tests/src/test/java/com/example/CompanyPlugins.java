package com.example;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.config.ConfigData;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.KafkaPrincipalBuilder;
import org.apache.kafka.common.security.auth.SslAuthenticationContext;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Plug-ins that a test packs into a jar. The broker's process has them from nowhere else. */
public final class CompanyPlugins {
    private CompanyPlugins() {}

    /** Whoever has shown a certificate. */
    static final class Employee extends KafkaPrincipal {
        final X509Certificate certificate;

        Employee(X509Certificate certificate) {
            super("Employee", certificate.getSubjectX500Principal().getName());
            this.certificate = certificate;
        }
    }

    /** Keeps a client's certificate in its principal. */
    public static final class Certified implements KafkaPrincipalBuilder {
        @Override
        public KafkaPrincipal build(AuthenticationContext context) {
            try {
                return context instanceof SslAuthenticationContext tls
                        ? new Employee((X509Certificate) tls.session().getPeerCertificates()[0])
                        : KafkaPrincipal.ANONYMOUS;
            } catch (SSLPeerUnverifiedException noCertificate) {
                return KafkaPrincipal.ANONYMOUS;
            }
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

    /** The topic "staff" is for employees. A question about "slow" waits for as long as a file exists. */
    public static final class Gate implements Authorizer {
        private Path closed;

        @Override
        public void configure(Map<String, ?> settings) {
            closed = Path.of((String) settings.get("company.gate"));
        }

        @Override
        public List<AuthorizationResult> authorize(AuthorizableRequestContext context, List<Action> actions) {
            return actions.stream()
                    .map(action -> {
                        String name = action.resourcePattern().name();
                        if (name.equals("slow") && Files.exists(closed)) {
                            System.out.println("waiting at the gate");
                            while (Files.exists(closed)) {
                                java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
                            }
                        }
                        boolean isEmployee = context.principal() instanceof Employee employee
                                && employee.certificate.getVersion() > 0;
                        return !name.equals("staff") || isEmployee
                                ? AuthorizationResult.ALLOWED
                                : AuthorizationResult.DENIED;
                    })
                    .toList();
        }

        @Override
        public Map<Endpoint, ? extends CompletionStage<Void>> start(AuthorizerServerInfo server) {
            return Map.of();
        }

        @Override
        public List<? extends CompletionStage<AclCreateResult>> createAcls(
                AuthorizableRequestContext context, List<AclBinding> acls) {
            return List.of();
        }

        @Override
        public List<? extends CompletionStage<AclDeleteResult>> deleteAcls(
                AuthorizableRequestContext context, List<AclBindingFilter> filters) {
            return List.of();
        }

        @Override
        public Iterable<AclBinding> acls(AclBindingFilter filter) {
            return List.of();
        }

        @Override
        public void close() {
            System.out.println("the gate is closed");
        }
    }

    /** Has a bug that the topic "unforeseen" brings out. */
    public static final class FaultyPolicy implements CreateTopicPolicy {
        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void validate(RequestMetadata request) {
            if (request.topic().equals("unforeseen")) {
                throw new IllegalStateException("no rule for this topic");
            }
        }

        @Override
        public void close() {}
    }

    /** Its secrets are its parameters. */
    public static final class Vault implements ConfigProvider {
        private final Map<String, String> secrets = new HashMap<>();

        @Override
        public void configure(Map<String, ?> parameters) {
            parameters.forEach((name, value) -> secrets.put(name, (String) value));
        }

        @Override
        public ConfigData get(String path) {
            return new ConfigData(secrets);
        }

        @Override
        public ConfigData get(String path, Set<String> keys) {
            return get(path);
        }

        @Override
        public void close() {}
    }
}
