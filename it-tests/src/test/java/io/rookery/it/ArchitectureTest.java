package io.rookery.it;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("io.rookery");
    private static final JavaClasses BROKER =
            ALL.that(not(resideInAnyPackage("io.rookery.cli..", "io.rookery.generator..")));

    // These put real brokers together, or read the operator's file before there is one.
    private static final DescribedPredicate<JavaClass> LAUNCHERS = named(
            "broker.BrokerServer",
            "broker.embedded.",
            "registry.embedded.",
            "settings.SettingsFile",
            "settings.BuiltInProviders",
            "plugins.host.PluginPath");
    private static final DescribedPredicate<JavaClass> CLOCK = named("runtime.SystemClock");
    private static final DescribedPredicate<JavaClass> SCHEDULER =
            named("runtime.ThreadScheduler", "runtime.TimingWheel", "runtime.WorkerPool", "runtime.Stripes");
    private static final DescribedPredicate<JavaClass> DISK =
            named("runtime.FileSystemDisk", "runtime.ChannelFile", "runtime.DirectFile", "runtime.DiskShortage");
    private static final DescribedPredicate<JavaClass> TRANSPORT = named(
            "network.netty.Netty",
            "network.http.Netty",
            "network.netty.SocketKind",
            "network.netty.UrlFetch",
            "network.netty.ServerConnection",
            "network.netty.FrameReader",
            "network.netty.FrameWriter",
            "tiering.store.s3.");
    // They ask which thread they are on and set its class loader, and start none.
    private static final DescribedPredicate<JavaClass> PLUGIN_HOST =
            named("plugins.host.PluginHost", "plugins.host.PluginClasses");
    private static final DescribedPredicate<JavaClass> REGISTRY = named("registry.curator.");

    @ParameterizedTest(name = "{0} uses only runtime and {1}")
    @CsvSource({
        "runtime, runtime",
        "protocol, protocol",
        "log, protocol",
        "network, protocol",
        "registry, protocol",
        "controller, protocol registry",
        "replication, protocol log",
        "settings, protocol",
        "selector, protocol",
        "api, protocol settings network registry",
        "config, protocol settings registry api",
        "coordinator, protocol settings registry api",
        "queues, protocol settings registry api coordinator log replication selector",
        "security, protocol settings network registry api",
        "healing, protocol settings network registry api log replication controller",
        "tiering, protocol settings registry api log replication",
        "backup, protocol registry api",
        "telemetry, protocol settings network registry api",
        "routing, protocol selector settings registry api log replication",
        "tracing, protocol selector settings api log replication queues routing",
        "plugins, protocol settings network registry api",
        "console, protocol settings network registry api log replication controller security queues tracing"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        String[] packages = Stream.of((module + " runtime " + allowed).split(" "))
                .map(name -> "io.rookery." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("io.rookery." + module + "..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("io.rookery..").and(not(resideInAnyPackage(packages))))
                .check(BROKER);
    }

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.rookery.(**)").should().beFreeOfCycles().check(ALL);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(ALL)
                .filteredOn(JavaClass::isTopLevelClass)
                .extracting(JavaClass::getSimpleName)
                .filteredOn(name -> !name.equals("package-info"))
                .doesNotHaveDuplicates();
    }

    @Test
    void theSimulatorCompilesEveryModulesClusterTests() throws IOException {
        String pom = Files.readString(Path.of("simulator/pom.xml"));
        try (Stream<Path> folders =
                Files.find(Path.of(".."), 4, (path, attributes) -> path.endsWith("src/cluster-test"))) {
            assertThat(folders)
                    .isNotEmpty()
                    .allSatisfy(folder -> assertThat(pom).contains("<source>../" + folder + "/java</source>"));
        }
    }

    @Test
    void onlyThePluginAdaptersUseKafkasClasses() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "kafka..")
                .check(BROKER.that(not(named("plugins.kafka."))));
    }

    @Test
    void timeComesFromTheClock() {
        confine(
                "java.lang.System.(currentTimeMillis|nanoTime)|java.time.*\\.now|java.time.Clock\\..*|java.util.Date\\..*",
                CLOCK.or(TRANSPORT).or(REGISTRY));
    }

    @Test
    void threadsComeFromTheScheduler() {
        confine(
                "java.lang.Thread\\.(?!currentThread$|getName$).*|java.util.Timer\\..*|io.netty.util.(HashedWheelTimer|concurrent)\\..*|.*\\.parallel(Stream)?"
                        + "|java.util.concurrent.(Executors|ForkJoinPool|\\w*ThreadPoolExecutor)\\..*"
                        + "|java.util.concurrent.CompletableFuture.(delayedExecutor|orTimeout|completeOnTimeout)",
                SCHEDULER.or(TRANSPORT).or(REGISTRY).or(PLUGIN_HOST));
        // The check of a state's owner asks which thread it is on, and starts none.
        confine(
                "java.lang.Thread.(currentThread|getName)",
                SCHEDULER
                        .or(TRANSPORT)
                        .or(REGISTRY)
                        .or(PLUGIN_HOST)
                        .or(named("runtime.OwningExecutor", "runtime.ThreadOwnershipException")));
        noClasses()
                .should()
                .accessTargetWhere(describe(
                        "run on the common pool",
                        (JavaAccess<?> access) -> access.getName().endsWith("Async")
                                && access.getTargetOwner().getPackageName().equals("java.util.concurrent")
                                && !access.getTarget().getFullName().endsWith("Executor)")))
                .check(BROKER.that(not(LAUNCHERS)));
    }

    @Test
    void nothingWaitsForAnotherThread() {
        // The two exceptions take the result of a stage that is already complete.
        confine(
                "java.util.concurrent.\\w*Future.(get|join)|java.util.concurrent.(CountDownLatch|Semaphore|locks.Condition|locks.LockSupport)\\..*|java.lang.Object.wait",
                SCHEDULER.or(TRANSPORT).or(REGISTRY).or(named("runtime.Stages", "network.pipeline.ServerPipeline")));
    }

    @Test
    void filesComeFromTheDisk() {
        confine(
                "java.nio.file.(Files|FileStore)\\..*|java.nio.channels.File\\w*\\..*|java.io.(RandomAccessFile|File|File(Input|Output)Stream|FileReader|FileWriter)\\..*",
                DISK);
    }

    @Test
    void socketsComeFromTheTransport() {
        confine(
                "io.netty.(channel|bootstrap|resolver)\\..*|java.net.\\w*(Socket|InetAddress)\\w*\\..*|java.nio.channels.\\w*Socket\\w*\\..*",
                TRANSPORT.or(REGISTRY).or(named("plugins.kafka.KafkaValues")));
        confine("java.net.\\w*URLConnection\\..*|java.net.URL.openConnection|java.net.http\\..*", TRANSPORT);
    }

    @Test
    void onlyOAuthKnowsTheJoseLibrary() {
        noClasses()
                .that(not(named("security.oauth.")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.jose4j..")
                .check(ALL);
    }

    @Test
    void onlyTheS3StoreKnowsAmazonsClient() {
        noClasses()
                .that(not(named("tiering.store.s3.")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("software.amazon..")
                .check(ALL);
    }

    @Test
    void onlyTheRegistryKnowsZooKeeper() {
        noClasses()
                .that(not(REGISTRY.or(named("registry.embedded."))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.curator..", "org.apache.zookeeper..")
                .check(BROKER);
    }

    @Test
    void chanceIsPassedIn() {
        confine(
                "java.lang.Math.random|java.util.UUID.randomUUID|.*ThreadLocalRandom\\..*|java.security.SecureRandom.<init>",
                named());
    }

    @Test
    void thereIsNoStaticState() {
        fields().that().areStatic().should().beFinal().check(BROKER);
        noFields()
                .that()
                .areStatic()
                .should()
                .haveRawType(resideInAnyPackage("java.util.concurrent.."))
                .check(BROKER);
    }

    private static void confine(String members, DescribedPredicate<JavaClass> implementations) {
        Pattern pattern = Pattern.compile(members);
        List<JavaAccess<?>> uses = BROKER.stream()
                .<JavaAccess<?>>flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> pattern.matcher(access.getTargetOwner().getName() + "." + access.getName())
                        .matches())
                .toList();

        assertThat(uses)
                .as("the implementations' own uses, without which the pattern is wrong")
                .isNotEmpty();
        assertThat(uses)
                .filteredOn(access -> !implementations.or(LAUNCHERS).test(access.getOriginOwner()))
                .extracting(JavaAccess::getDescription)
                .isEmpty();
    }

    private static DescribedPredicate<JavaClass> named(String... prefixes) {
        return describe(
                String.join(", ", prefixes),
                type -> Stream.of(prefixes).anyMatch(prefix -> type.getName().startsWith("io.rookery." + prefix)));
    }
}
