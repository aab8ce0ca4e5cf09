package localstack

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"
)

func TestNamespaceSettingsSurviveARestart(t *testing.T) {
	t.Parallel()
	const retention = 30 * 24 * time.Hour
	o := Options{DataDir: t.TempDir(), TemporalOnly: true}
	useAttribute := func(c client.Client) error {
		_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
			TaskQueue:             "idle",
			TypedSearchAttributes: sdk.NewSearchAttributes(sdk.NewSearchAttributeKeyKeyword("Team").ValueSet("red")),
		}, "wait")
		return err
	}

	s := start(t, o)
	assert.Empty(t, s.DatabaseURL)
	c := dial(t, s)
	_, err := c.WorkflowService().UpdateNamespace(t.Context(), &workflowservice.UpdateNamespaceRequest{
		Namespace: "default",
		Config:    &namespacepb.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(retention)},
	})
	require.NoError(t, err)
	_, err = c.OperatorService().AddSearchAttributes(t.Context(), &operatorservice.AddSearchAttributesRequest{
		Namespace:        "default",
		SearchAttributes: map[string]enumspb.IndexedValueType{"Team": enumspb.INDEXED_VALUE_TYPE_KEYWORD},
	})
	require.NoError(t, err)
	require.NoError(t, useAttribute(c))
	require.NoError(t, s.Close())

	c = dial(t, start(t, o))
	require.NoError(t, useAttribute(c))
	described, err := c.WorkflowService().DescribeNamespace(t.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: "default"})
	require.NoError(t, err)
	assert.Equal(t, retention, described.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration())

	// The file format versions in an SQLite header are 2 in WAL mode.
	database, err := os.ReadFile(dataDir(o.DataDir).path(temporalName, temporalDatabase))
	require.NoError(t, err)
	assert.Equal(t, []byte{2, 2}, database[18:20])
}

func TestSimultaneousStartsGetTheirOwnTemporal(t *testing.T) {
	t.Parallel()
	var stacks [2]*Stack
	var g errgroup.Group
	for i := range stacks {
		dir := t.TempDir()
		g.Go(func() (err error) {
			if stacks[i], err = Start(t.Context(), Options{DataDir: dir, TemporalOnly: true}); err == nil {
				t.Cleanup(func() { assert.NoError(t, stacks[i].Close()) })
			}
			return err
		})
	}
	require.NoError(t, g.Wait())

	startWorkflow(t, stacks[0], "mine")
	var notFound *serviceerror.NotFound
	require.ErrorAs(t, findWorkflow(t, stacks[1], "mine"), &notFound)
}

func TestDamagedTemporalDatabaseIsReportedAndKept(t *testing.T) {
	t.Parallel()
	dir := dataDir(t.TempDir())
	database := dir.path(temporalName, temporalDatabase)
	require.NoError(t, os.Mkdir(dir.path(temporalName), 0o700))
	require.NoError(t, os.WriteFile(database, []byte("damaged"), 0o600))

	_, err := Start(t.Context(), Options{DataDir: string(dir), TemporalOnly: true})
	require.ErrorContains(t, err, "not a database")
	content, err := os.ReadFile(database)
	require.NoError(t, err)
	assert.Equal(t, "damaged", string(content))
}
