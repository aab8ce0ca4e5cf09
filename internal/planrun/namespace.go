package planrun

import (
	"context"
	"errors"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/durationpb"
)

// SetRetention sets how long Temporal keeps the histories of closed workflows.
func SetRetention(ctx context.Context, c client.Client, namespace string, keep time.Duration) error {
	_, err := c.WorkflowService().UpdateNamespace(ctx, &workflowservice.UpdateNamespaceRequest{
		Namespace: namespace, Config: &namespacepb.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(keep)},
	})
	return err
}

// RegisterAttributes makes sure that the search attributes can be used. It asks
// for no operator rights, which Temporal Cloud does not give, if they already can.
func RegisterAttributes(ctx context.Context, c client.Client, namespace string) error {
	keys := []temporal.SearchAttributeKeyKeyword{AttrWorkspace, AttrHost, AttrStatus}
	usable := func() error {
		query := fmt.Sprintf("%s = '' AND %s = '' AND %s = ''", keys[0].GetName(), keys[1].GetName(), keys[2].GetName())
		_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Namespace: namespace, Query: query})
		return err
	}
	if usable() == nil {
		return nil
	}
	for _, key := range keys {
		_, err := c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
			Namespace: namespace, SearchAttributes: map[string]enumspb.IndexedValueType{key.GetName(): key.GetValueType()},
		})
		if _, exists := errors.AsType[*serviceerror.AlreadyExists](err); err != nil && !exists {
			return fmt.Errorf("add the keyword search attribute %s: %w", key.GetName(), err)
		}
	}
	// A cluster learns of new attributes when its namespace cache next refreshes.
	for {
		err := usable()
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
