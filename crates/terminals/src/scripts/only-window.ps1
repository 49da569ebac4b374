Add-Type -AssemblyName UIAutomationClient, UIAutomationTypes
$element = [Windows.Automation.AutomationElement]
$owned = New-Object Windows.Automation.PropertyCondition($element::ProcessIdProperty, $terminal)
$total = $element::RootElement.FindAll('Children', $owned).Count
if ($total -eq 1 -and -not (New-Object -ComObject WScript.Shell).AppActivate($terminal)) { exit 1 }
$total
