package io.rookery.testkit;

import static java.util.Objects.requireNonNull;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs a cluster around JUnit 5 tests, and fills in parameters of the type {@link RookeryCluster} and those marked
 * {@link BootstrapServers}. Registered on a class or in a static field, it gives the class and its nested classes one
 * cluster. Registered on a method or in an instance field, it gives each test its own.
 */
public final class RookeryExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
    private final RookeryCluster.Builder builder;

    /** One broker and no topics. */
    public RookeryExtension() {
        this(RookeryCluster.builder());
    }

    /** The cluster that the builder describes. */
    public RookeryExtension(RookeryCluster.Builder builder) {
        this.builder = requireNonNull(builder, "builder");
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        startUnlessInherited(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        startUnlessInherited(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeUnlessInherited(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeUnlessInherited(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.isAnnotated(BootstrapServers.class)
                || parameter.getParameter().getType() == RookeryCluster.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        RookeryCluster cluster = store(context).get(this, RookeryCluster.class);
        if (cluster == null) {
            throw new ParameterResolutionException(
                    "The cluster has not started yet. Take it as a parameter of a test or of a @BeforeEach method.");
        }
        return parameter.isAnnotated(BootstrapServers.class) ? cluster.bootstrapServers() : cluster;
    }

    // A store finds what the enclosing contexts hold, but removes only its own.
    private void startUnlessInherited(ExtensionContext context) {
        if (store(context).get(this) == null) {
            store(context).put(this, builder.start());
        }
    }

    private void closeUnlessInherited(ExtensionContext context) {
        RookeryCluster own = store(context).remove(this, RookeryCluster.class);
        if (own != null) {
            own.close();
        }
    }

    private static ExtensionContext.Store store(ExtensionContext context) {
        return context.getStore(ExtensionContext.Namespace.create(RookeryExtension.class));
    }
}
