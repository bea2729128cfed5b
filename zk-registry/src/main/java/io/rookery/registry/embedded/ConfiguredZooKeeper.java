package io.rookery.registry.embedded;

import io.rookery.protocol.Address;
import io.rookery.runtime.StartupException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.security.sasl.SaslException;
import org.apache.zookeeper.server.DatadirCleanupManager;
import org.apache.zookeeper.server.ServerConfig;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.apache.zookeeper.util.ServiceUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A standalone ZooKeeper server or a member of an ensemble, as the settings of a zoo.cfg describe it. It needs a JVM to
 * itself: ZooKeeper keeps settings in system properties, and ends the process on a fatal error.
 */
public final class ConfiguredZooKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConfiguredZooKeeper.class);

    private final QuorumPeerConfig config;
    private final DatadirCleanupManager purger;
    private final Standalone standalone = new Standalone();
    private final Member member = new Member();
    private final CompletableFuture<Boolean> listening = new CompletableFuture<>();
    private final CompletableFuture<String> ended = new CompletableFuture<>();

    private ConfiguredZooKeeper(QuorumPeerConfig config) {
        this.config = config;
        this.purger = new DatadirCleanupManager(
                config.getDataDir(), config.getDataLogDir(), config.getSnapRetainCount(), config.getPurgeInterval());
    }

    /**
     * Returns once the server listens. A member serves only when it has found a quorum.
     *
     * @param id a member's number, in place of a myid file made by hand
     */
    public static ConfiguredZooKeeper start(Map<String, String> settings, OptionalInt id) {
        var server = new ConfiguredZooKeeper(ZooKeeperSetup.prepare(settings, id));
        // An orderly exit would wait for close(), which waits for the thread that asked to exit.
        ServiceUtils.setSystemExitProcedure(Runtime.getRuntime()::halt);
        new Thread(server::run, "rookery-zookeeper").start();
        if (!server.listening.join()) {
            throw new StartupException("Cannot start ZooKeeper on %s with its data in %s: %s"
                    .formatted(server.address(), server.config.getDataDir(), server.ended.join()));
        }
        server.purger.start();
        LOG.info("ZooKeeper is listening on {}, with its data in {}", server.address(), server.config.getDataDir());
        return server;
    }

    public Address address() {
        InetSocketAddress address =
                Objects.requireNonNullElse(config.getClientPortAddress(), config.getSecureClientPortAddress());
        return new Address(address.getHostString(), address.getPort());
    }

    /** Completes with the reason if the server stops by itself. */
    public CompletionStage<String> halted() {
        return ended.copy();
    }

    @Override
    public void close() {
        purger.shutdown();
        if (config.isDistributed()) {
            member.close();
        } else {
            standalone.close();
        }
        LOG.info("ZooKeeper has stopped");
    }

    private void run() {
        try {
            if (config.isDistributed()) {
                member.runFromConfig(config);
            } else {
                var single = new ServerConfig();
                single.readFrom(config);
                standalone.runFromConfig(single);
            }
        } catch (Exception e) {
            ended.complete(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        } finally {
            ended.complete("its log has the reason.");
            listening.complete(false);
        }
    }

    private final class Standalone extends ZooKeeperServerMain {
        @Override
        protected void serverStarted() {
            listening.complete(true);
        }
    }

    private final class Member extends QuorumPeerMain {
        @Override
        protected QuorumPeer getQuorumPeer() throws SaslException {
            return new QuorumPeer() {
                @Override
                public synchronized void start() {
                    super.start();
                    listening.complete(true);
                }

                @Override
                public void setZabState(ZabState next) {
                    if (next == ZabState.BROADCAST) {
                        LOG.info("Member {} has a quorum, and is {}", getMyId(), getServerState());
                    } else if (getZabState() == ZabState.BROADCAST) {
                        LOG.info("Member {} has left its quorum", getMyId());
                    }
                    super.setZabState(next);
                }
            };
        }
    }
}
