program Numbers;
var
  x: Double;
  half: Single = 0.5;
  big: QWord = 18446744073709551615;
  least: Int64 = -9223372036854775807 - 1;
  small: ShortInt = -128;
  i: Integer;

procedure Show(x: Double);
begin
  WriteLn(x, '|', x:10, '|', x:12:3, '|', x:0:0, '|')
end;

begin
  WriteLn(big, ' ', least, ' ', small:6, Abs(small):5, true:6, 'ab':4, 12345:2);
  WriteLn(big > least, ' ', big div 2, ' ', 2 + 3 * -4, ' ', 7 / 2:0:1, ' ', half + 1:0:2);
  Show(0); Show(1.5); Show(-1234.5678); Show(0.1); Show(9.99999); Show(123456789012); Show(0.00042);
  x := 1e300; WriteLn(x);
  x := 4.9406564584124654e-324; WriteLn(x);
  x := 1.7976931348623157e308; WriteLn(x);
  x := 2; WriteLn(Sqrt(x):0:10, ' ', Abs(-x):0:1);
  for i := -3 to 3 do begin
    x := i + half;
    Write(Round(x):3, Trunc(x):3)
  end;
  WriteLn
end.
