package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.console.route.ConsoleMode;
import io.rookery.network.Peer;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.protocol.Bytes;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import io.rookery.security.audit.AuditLog;
import io.rookery.security.login.HttpCredentials;
import io.rookery.settings.BrokerSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The site behind the guard has not started, so its files are 200 and its metrics 503. */
class AuthenticatedRoutesTest {
    private static final Peer PEER = new Peer("HTTP", "127.0.0.1", Runnable::run);

    private final Simulation simulation = new Simulation(1);
    private final List<String> audited = new ArrayList<>();
    private final List<String> hashed = new ArrayList<>();
    private final BiPredicate<String, String> passwords = (user, password) -> {
        hashed.add(user);
        return password.equals(user + "-secret");
    };

    @ParameterizedTest
    @CsvSource({
        "HEALTH, /health/live, 200",
        "HEALTH, /health/../metrics, 404",
        "HEALTH, /metrics, 403",
        "HEALTH, /page/status.json, 403",
        "METRICS, /metrics, 503",
        "METRICS, /page/status.json, 403",
        "METRICS, /, 403",
        "ALL, /, 200"
    })
    void onlyOpenRoutesAreServedWithoutTls(OpenRoutes open, String path, int status) {
        var visit = call(path, false, Optional.empty(), password("ann", "ann-secret"));

        assertThat(statusOf(site(open, Optional.of(passwords)), visit)).isEqualTo(status);
        assertThat(hashed).isEmpty();
    }

    @Test
    void aUserNeedsThePasswordAndTheRight() {
        AuthenticatedRoutes site = site(OpenRoutes.HEALTH, Optional.of(passwords));

        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(200);
        assertThat(statusOf(site, withPassword("bob", "bob-secret"))).isEqualTo(403);
        assertThat(statusOf(site, withPassword("ann", "hunter2"))).isEqualTo(401);
        assertThat(statusOf(site, withCertificate("CN=ann"))).isEqualTo(401);
        assertThat(audited)
                .singleElement()
                .asString()
                .startsWith("login-failed user='ann'")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "STATUS, /, 403",
        "READ, /, 200",
        "READ, /page/api/records, 503",
        "READ, /page/status.json, 403",
        "WRITE, /metrics, 403"
    })
    void theConsoleNeedsNoRightOnTheClusterButWhatTheBrokerGathersDoes(ConsoleMode mode, String path, int status) {
        AuthenticatedRoutes site = site(secured(OpenRoutes.HEALTH, mode), Optional.of(passwords));

        assertThat(statusOf(site, call(path, true, Optional.empty(), password("bob", "bob-secret"))))
                .isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "/, 200",
        "/page/status.json, 503",
        "/page/api/session, 503",
        "/page/api/overview, 401",
        "/page/api/records, 401",
        "/page/api/write-record, 401",
        "/login, 401"
    })
    void noSettingOpensRecordsOrChangesWithoutALogin(String path, int status) {
        AuthenticatedRoutes site = site(secured(OpenRoutes.ALL, ConsoleMode.WRITE), Optional.of(passwords));

        assertThat(statusOf(site, call(path, true, Optional.empty(), Optional.empty())))
                .isEqualTo(status);
    }

    @Test
    void aDeletedUsersNextRequestIsRefused() {
        Set<String> users = new HashSet<>(Set.of("ann"));
        AuthenticatedRoutes site =
                site(OpenRoutes.HEALTH, Optional.of(passwords.and((user, password) -> users.contains(user))));
        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(200);

        users.clear();

        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(401);
    }

    @Test
    void withoutSaslTheCertificateIsTheLogin() {
        AuthenticatedRoutes site = site(OpenRoutes.HEALTH, Optional.empty());

        assertThat(statusOf(site, withCertificate("CN=ann"))).isEqualTo(200);
        assertThat(statusOf(site, withCertificate("CN=bob"))).isEqualTo(403);
        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(403);
    }

    @Test
    void nobodyGetsInBeforeTheStartOrWithoutLogins() {
        var site = new AuthenticatedRoutes(new HttpRoutes(false), secured(OpenRoutes.HEALTH, ConsoleMode.STATUS));
        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(503);

        site.started(Optional.empty());

        assertThat(statusOf(site, withPassword("ann", "ann-secret"))).isEqualTo(403);
    }

    @Test
    void healthIsAnsweredWhileLoginsWaitAndTheirNumberIsBounded() {
        AuthenticatedRoutes site = site(OpenRoutes.HEALTH, Optional.of(passwords));
        HttpCall login = withPassword("ann", "ann-secret");
        List<CompletionStage<Page>> waiting = Stream.generate(() -> site.answer(login))
                .limit(HttpAuthenticator.MAX_WAITING)
                .toList();

        assertThat(site.answer(login)).isCompletedWithValueMatching(page -> page.status() == 429);
        assertThat(site.answer(call("/health/live", true, Optional.empty(), login.password())))
                .isCompletedWithValueMatching(page -> page.status() == 200);
        assertThat(hashed).isEmpty();

        assertThat(waiting).allMatch(answer -> simulation.resultOf(answer).status() == 200);
        assertThat(statusOf(site, login)).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listeners=PLAINTEXT://:1 | ALL |
            listeners=PLAINTEXT://:1;authorizer.class.name=kafka.security.authorizer.AclAuthorizer | HEALTH |
            listeners=PLAINTEXT://:1,SASL_SSL://:2;sasl.enabled.mechanisms=PLAIN | ALL | SASL_SSL
            listeners=SSL://:1;inter.broker.listener.name=SSL | ALL |
            listeners=SASL_SSL://:1;inter.broker.listener.name=SASL_SSL;rookery.http.open=metrics | METRICS |
            listeners=SSL://:1,SASL_SSL://:2;inter.broker.listener.name=SSL;ssl.client.auth=required | HEALTH | SSL
            listeners=SSL://:1,SASL_SSL://:2;inter.broker.listener.name=SSL;ssl.client.auth=required;sasl.enabled.mechanisms=PLAIN | HEALTH | SASL_SSL
            """)
    void theListenersAndTheAuthorizerDecideWhatIsOpen(String lines, OpenRoutes open, String lender) {
        assertThat(policy(lines))
                .extracting(HttpPolicy::secured, HttpPolicy::open, HttpPolicy::loginListener)
                .containsExactly(open != OpenRoutes.ALL, open, Optional.ofNullable(lender));
    }

    @Test
    void aTokenServesInPlaceOfAPassword() {
        AuthenticatedRoutes site = site(OpenRoutes.HEALTH, Optional.of(passwords));

        assertThat(Stream.of("signed-ann", "signed-bob", "forged-ann")
                        .map(token -> statusOf(site, withPassword("", token))))
                .containsExactly(200, 403, 401);
        assertThat(hashed).isEmpty();
        assertThat(audited)
                .singleElement()
                .asString()
                .contains("mechanism='Bearer'", "signature is wrong")
                .doesNotContain("forged");
    }

    @ParameterizedTest
    @CsvSource({"required, SSL", "none, SASL_SSL"})
    void aListenerWithOnlyTokensIsTheLastChoice(String clientAuth, String lender) {
        assertThat(policy(
                                "listeners=SASL_SSL://:1,SSL://:2;inter.broker.listener.name=SSL;sasl.enabled.mechanisms=OAUTHBEARER;ssl.client.auth="
                                        + clientAuth)
                        .loginListener())
                .contains(lender);
    }

    @Test
    void aListenerWithoutTlsCannotLendItsLogins() {
        assertThatThrownBy(() -> policy("rookery.http.login.listener=PLAINTEXT"))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("must name a SASL_SSL listener");
    }

    private AuthenticatedRoutes site(OpenRoutes open, Optional<BiPredicate<String, String>> checks) {
        return site(secured(open, ConsoleMode.STATUS), checks);
    }

    private static HttpPolicy secured(OpenRoutes open, ConsoleMode mode) {
        return new HttpPolicy(true, open, Optional.of("SASL_SSL"), mode, List.of());
    }

    private static HttpCall call(
            String path, boolean encrypted, Optional<String> subject, Optional<HttpCall.Password> password) {
        return new HttpCall(
                HttpCall.GET,
                path,
                Map.of(),
                Map.of("x-requested-with", "test"),
                Bytes.EMPTY,
                PEER,
                encrypted,
                subject,
                password);
    }

    private AuthenticatedRoutes site(HttpPolicy policy, Optional<BiPredicate<String, String>> checks) {
        Scheduler scheduler = simulation.newScheduler();
        var logins = new HttpCredentials(
                () -> {
                    throw new AssertionError("There are no handshakes here");
                },
                subject -> Optional.of(subject.substring("CN=".length())),
                checks,
                Optional.of((token, extensions) -> {
                    if (!token.startsWith("signed-")) {
                        throw new LoginFailure("the token's signature is wrong");
                    }
                    return Admission.of(token.substring("signed-".length()));
                }),
                100);
        var site = new AuthenticatedRoutes(new HttpRoutes(false), policy);
        site.started(Optional.of(new HttpAuthenticator(
                logins,
                (peer, user) -> completedFuture(user.equals("ann")),
                new AuditLog(scheduler, audited::add),
                scheduler)));
        return site;
    }

    private int statusOf(AuthenticatedRoutes site, HttpCall visit) {
        return simulation.resultOf(site.answer(visit)).status();
    }

    private static HttpCall withPassword(String user, String secret) {
        return call("/", true, Optional.empty(), password(user, secret));
    }

    private static HttpCall withCertificate(String subject) {
        return call("/", true, Optional.of(subject), Optional.empty());
    }

    private static Optional<HttpCall.Password> password(String user, String secret) {
        return Optional.of(new HttpCall.Password(user, secret));
    }

    private static HttpPolicy policy(String lines) {
        Map<String, String> given = new HashMap<>(Map.of("zookeeper.connect", "localhost:2181"));
        Stream.of(lines.split(";")).map(line -> line.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
        return HttpPolicy.of(BrokerSettings.of(given));
    }
}
