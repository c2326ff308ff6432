package program;

import java.nio.file.Path;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs Arrow's own tests of its vectors, from the jar that the argument names, and prints how each ended. */
public final class ArrowsTests {
    private ArrowsTests() {}

    public static void main(String[] args) {
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(args[0]))))
                                // Those of files and of the largest sizes take minutes.
                                .filters(ClassNameFilter.excludeClassNamePatterns(".*\\.ipc\\..*", ".*\\.ITTest.*"))
                                .build(),
                        new TestExecutionListener() {
                            @Override
                            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                                if (test.isTest()) {
                                    System.out.println("ended " + result.getStatus() + " " + test.getUniqueId());
                                }
                            }
                        });
    }
}
